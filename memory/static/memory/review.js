// The review queue by keyboard. After a decision the focus comes back to the same place, now the next card.
import { listenForKeys } from "./keys.js";

const PLACE = "memory-review-place";
const form = document.getElementById("review");

const cards = listenForKeys(".review-card", (key, card) => {
  const find = (within) => within.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const control = (form.querySelector("[name=chosen]:checked") && find(document.getElementById("bulk"))) || find(card);
  if (control?.matches("input")) control.select();
  else control?.click();
  return Boolean(control);
});

form.addEventListener("keydown", (event) => {
  const card = event.target.closest(".review-card");
  if (!card || !event.target.matches("input") || event.isComposing) return;
  if (event.key === "Escape") card.focus();
  if (event.key !== "Enter") return;
  event.preventDefault(); // or the browser would press the form's first button, which acts on other cards
  if (event.target.type === "text") card.querySelector("[data-key=a]").click();
});

form.addEventListener("submit", (event) => {
  const question = event.submitter.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  else sessionStorage.setItem(PLACE, Math.max(cards.indexOf(event.submitter.closest(".review-card")), 0));
});

document.getElementById("all")?.addEventListener("change", ({ target }) => {
  for (const box of form.querySelectorAll("[name=chosen]")) box.checked = target.checked;
});

const place = sessionStorage.getItem(PLACE);
sessionStorage.removeItem(PLACE);
if (place !== null) cards[Math.min(place, cards.length - 1)]?.focus();
