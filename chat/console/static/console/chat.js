// The chat page: a transcript that grows in place, so that screen readers announce just what is new, and its buttons.
import { setUpComposer } from "./composer.js";
import { refresh } from "./live.js";
import { post } from "./requests.js";

const transcript = document.getElementById("transcript");
const composer = document.getElementById("composer");
const toEnd = () => (transcript.scrollTop = transcript.scrollHeight);

// Only the marks are replaced, so that the words are not read out again and a half-filled promise is kept.
function showMarks(shown, fresh) {
  shown.dataset.marks = fresh.dataset.marks;
  shown.querySelector(".marks")?.replaceWith(fresh.querySelector(".marks"));
  if (!fresh.querySelector(".rg-promise")) shown.querySelector(".rg-promise")?.remove();
}

document.addEventListener("console:changed", ({ detail: page }) => {
  const following = transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 80;
  for (const entry of page.querySelectorAll("#transcript > div")) {
    const shown = document.getElementById(entry.id);
    if (!shown) transcript.append(entry);
    else if (shown.dataset.marks !== entry.dataset.marks) showMarks(shown, entry);
  }
  if (following) toEnd();
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-action]")) return;
  event.preventDefault();
  const problem = document.getElementById("problem");
  try {
    await post(form);
    problem.textContent = "";
    if (form.dataset.then) return location.assign(form.dataset.then);
  } catch (error) {
    problem.textContent = error.message || composer.dataset.failed;
  }
  await refresh();
  composer.elements.text.focus();
});

if (composer) setUpComposer(composer, () => refresh().then(toEnd));

// The theme hides the page until it has started, and a hidden box cannot scroll.
window.addEventListener("load", () => {
  const wanted = location.hash && document.getElementById(location.hash.slice(1));
  if (wanted) return wanted.scrollIntoView({ block: "center" });
  toEnd();
  if (matchMedia("(pointer: fine) and (width >= 48rem)").matches) composer?.elements.text.focus();
});
