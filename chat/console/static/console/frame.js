// The sidebar: opening it on a phone, the duty switch, and the pulse that keeps its badges fresh.
import { post } from "./requests.js";

const PULSE_MS = 10_000;
const sidebar = document.getElementById("rg-sidebar");
const account = sidebar.querySelector(".rg-account");
const opener = document.querySelector("[data-menu][aria-expanded]");
const duty = document.getElementById("rg-duty");
const alerts = document.getElementById("rg-alerts");
const title = document.title;
let waiting = Number(sidebar.querySelector('[data-count="inbox"]')?.textContent ?? 0);

function showMenu(open) {
  sidebar.classList.toggle("open", open);
  opener.setAttribute("aria-expanded", open);
  document.getElementById("main").inert = open;
  (open ? sidebar.querySelector("[data-menu]") : opener).focus();
}

function showWaiting(count, onDuty) {
  if (count > waiting && onDuty && !document.hasFocus() && window.Notification?.permission === "granted") {
    new Notification(sidebar.dataset.alert, { tag: "waiting", renotify: true }).onclick = () => window.focus();
  }
  waiting = count;
  document.title = count ? `(${count}) ${title}` : title;
}

async function pulse() {
  const response = await fetch(sidebar.dataset.pulse).catch(() => null);
  if (!response?.ok || response.redirected) return;
  const { counts, on_duty: onDuty } = await response.json();
  for (const badge of sidebar.querySelectorAll("[data-count]")) badge.textContent = counts[badge.dataset.count] || "";
  if (duty) duty.elements.on_duty.checked = onDuty;
  showWaiting(counts.inbox ?? 0, onDuty);
}

document.addEventListener("click", ({ target }) => {
  const open = sidebar.classList.contains("open");
  if (target.closest("[data-menu]") || (open && !sidebar.contains(target))) showMenu(!open);
  if (!account.contains(target)) account.open = false;
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  if (account.open) account.open = false;
  else if (sidebar.classList.contains("open")) showMenu(false);
});

duty?.addEventListener("change", ({ target }) => post(duty).catch(() => (target.checked = !target.checked)));

// Unsent drafts are not masked, and the next person at this desk should not find them.
document.getElementById("rg-sign-out").addEventListener("submit", () => sessionStorage.clear());

if (alerts && window.Notification?.permission === "default") {
  alerts.hidden = false;
  alerts.addEventListener("click", () => Notification.requestPermission().then(() => (alerts.hidden = true)));
}

window.addEventListener("load", () => sidebar.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" }));
showWaiting(waiting, false);
setInterval(pulse, PULSE_MS);
document.addEventListener("console:changed", pulse);
