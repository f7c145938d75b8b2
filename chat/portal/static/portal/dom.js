// Everything that a person wrote reaches the page through textContent, never as markup.
export const byId = (id) => document.getElementById(id);
export const options = JSON.parse(byId("options").textContent);
export const word = (id, otherwise = id) => byId("words").content.getElementById(id)?.textContent ?? otherwise;

/** A copy of a template, and its data-slot elements. A string fills a slot; an empty value hides it. */
export function stamp(name, values = {}) {
  const node = byId(`${name}-template`).content.firstElementChild.cloneNode(true);
  const slots = Object.fromEntries([...node.querySelectorAll("[data-slot]")].map((each) => [each.dataset.slot, each]));
  for (const [slot, value] of Object.entries(values)) {
    if (!value || value.length === 0) slots[slot].hidden = true;
    else if (Array.isArray(value)) slots[slot].append(...value);
    else if (value !== true) slots[slot].textContent = value;
  }
  return [node, slots];
}

export function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

export function showProblem(text) {
  byId("problem").textContent = text ?? "";
  byId("problem").hidden = !text;
}

export function confirmed(question) {
  const dialog = byId("confirm");
  byId("confirm-question").textContent = word(question);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((done) => dialog.addEventListener("close", () => done(dialog.returnValue === "yes"), { once: true }));
}

const locale = document.documentElement.lang;
// A bare date would be read as midnight in UTC, which is the day before in America.
export const day = (iso) => new Date(iso.length === 10 ? `${iso}T12:00` : iso).toLocaleDateString(locale, { dateStyle: "medium" });
export const time = (iso) => new Date(iso).toLocaleTimeString(locale, { timeStyle: "short" });

export function money(amount, currency) {
  if (!currency || Number.isNaN(Number(amount))) return amount;
  try {
    return new Intl.NumberFormat(locale, { style: "currency", currency }).format(amount);
  } catch {
    return `${amount} ${currency}`;
  }
}
