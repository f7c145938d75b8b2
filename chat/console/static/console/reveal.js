// A click on a masked value asks for a reason, then shows the value in its place for a minute.
import { post } from "./requests.js";

const SHOWN_MS = 60_000;
const dialog = document.getElementById("reveal");
const form = dialog.querySelector("form");
const problem = form.querySelector("[role=alert]");
let chip;

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-reference]")) return;
  chip = target;
  form.elements.reference.value = chip.dataset.reference;
  problem.textContent = "";
  dialog.showModal();
});

form.addEventListener("reset", () => dialog.close());

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const masked = chip;
    const { value } = await post(form);
    const shown = Object.assign(document.createElement("span"), { className: "rg-masked", textContent: value, tabIndex: -1 });
    form.reset();
    masked.replaceWith(shown);
    shown.focus();
    setTimeout(() => shown.replaceWith(masked), SHOWN_MS);
  } catch (error) {
    problem.textContent = error.message || form.dataset.failed;
  }
});
