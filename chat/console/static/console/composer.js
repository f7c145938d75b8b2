// The box for replies and private notes. Each has a draft of its own, so that a note cannot be sent by a slip of the mode.
import { setUpCannedReplies } from "./canned.js";
import { post } from "./requests.js";

export function setUpComposer(form, onSent) {
  const { text, client_id: clientId } = form.elements;
  const modes = [...form.querySelectorAll("[name=mode]")];
  const send = document.getElementById("send");
  const problem = document.getElementById("problem");
  const mode = () => modes.find((radio) => radio.checked);
  const draftKey = () => `draft:${form.dataset.chat}:${mode().value}`;
  const canned = setUpCannedReplies(text, edited);

  // A retry of the same words keeps its id, so the server stores them once.
  function edited() {
    clientId.value = crypto.getRandomValues(new Uint32Array(3)).join("-");
    if (text.value) sessionStorage.setItem(draftKey(), text.value);
    else sessionStorage.removeItem(draftKey());
  }

  function choose(radio) {
    radio.checked = true;
    form.dataset.mode = radio.value;
    text.placeholder = text.ariaLabel = radio.dataset.hint;
    send.textContent = radio.dataset.verb;
    text.value = sessionStorage.getItem(draftKey()) ?? "";
    edited();
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (send.disabled || !text.value.trim()) return;
    const [sent, key] = [text.value, draftKey()];
    send.disabled = true;
    try {
      await post(form, mode().dataset.url);
      sessionStorage.removeItem(key);
      if (key === draftKey() && text.value.startsWith(sent)) text.value = text.value.slice(sent.length); // keep what was typed meanwhile
      problem.textContent = "";
      edited();
      onSent();
    } catch (error) {
      problem.textContent = error.message || form.dataset.failed;
    }
    send.disabled = false;
    text.focus();
  });

  text.addEventListener("keydown", (event) => {
    if (event.isComposing || event.keyCode === 229) return; // Safari ends composition before this event
    if (canned.handles(event)) return event.preventDefault();
    if (event.key === "Escape") document.getElementById("transcript").focus();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    form.requestSubmit();
  });

  document.addEventListener("keydown", (event) => {
    if (!event.altKey || event.code !== "KeyN") return;
    event.preventDefault();
    choose(modes[(modes.indexOf(mode()) + 1) % modes.length]);
    text.focus();
  });

  text.addEventListener("input", edited);
  for (const radio of modes) radio.addEventListener("change", () => choose(radio));
  choose(document.getElementById("controls").dataset.ended ? modes.at(-1) : modes[0]);
}
