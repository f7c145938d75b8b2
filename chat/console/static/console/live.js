// Keeps a page current. It asks for itself with the version that it shows; the server answers 204, or with a new
// page, from which each [data-live] region that changed is copied. Nothing is streamed, so nothing can be missed.
const POLL_MS = 1500;
const LONG_WAIT_SECONDS = 600;
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];
const connection = document.getElementById("connection");
const regions = [...document.querySelectorAll("[data-live]")];
// Each response masks the CSRF token differently, which is not a change.
const markup = (region) => region.innerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, "");
const shown = new Map(regions.map((region) => [region, markup(region)]));
let version = connection.dataset.version;
let queue = Promise.resolve();

function copy(region, fresh) {
  if (!fresh || shown.get(region) === markup(fresh)) return;
  shown.set(region, markup(fresh));
  const focused = region.contains(document.activeElement) && document.activeElement.id;
  const choices = [...region.querySelectorAll("select")].map(({ id, value }) => [id, value]);
  Object.assign(region.dataset, fresh.dataset);
  region.replaceChildren(...fresh.childNodes);
  for (const [id, value] of choices) Object.assign(document.getElementById(id) ?? {}, { value });
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

function report(problem = "") {
  if (connection.textContent !== problem) connection.textContent = problem;
}

// The customer was erased, or this user may no longer see them: nothing of theirs stays on screen or in a draft.
function clearPage() {
  const chat = document.getElementById("composer")?.dataset.chat;
  for (const key of Object.keys(sessionStorage)) if (key.startsWith(`draft:${chat}:`)) sessionStorage.removeItem(key);
  document.getElementById("main").replaceChildren();
  location.replace(`${location.pathname}?gone=${Date.now()}`); // a new address, as a reload would send a form again
}

async function load() {
  const response = await fetch(location.href, { headers: { "X-Shown-Version": version }, signal: AbortSignal.timeout(20_000) });
  if (response.redirected) return report(connection.dataset.signedOut);
  if ([403, 404].includes(response.status)) return clearPage();
  if (!response.ok) return report(connection.dataset.offline);
  report();
  if (response.status === 204) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  version = page.getElementById("connection").dataset.version;
  for (const region of regions) copy(region, page.getElementById(region.id));
  document.dispatchEvent(new CustomEvent("console:changed", { detail: page }));
}

// One request at a time, so that an older page never replaces a newer one.
export function refresh() {
  queue = queue.then(load).catch(() => report(connection.dataset.offline)).then(showElapsed);
  return queue;
}

function showElapsed() {
  for (const time of document.querySelectorAll("time[data-elapsed]")) {
    const seconds = Math.max(1, (Date.now() - Date.parse(time.dateTime)) / 1000);
    const [unit, size] = UNITS.find(([, length]) => seconds >= length);
    time.textContent = Math.floor(seconds / size).toLocaleString(document.documentElement.lang, { style: "unit", unit });
    time.parentElement.classList.toggle("danger", seconds > LONG_WAIT_SECONDS);
  }
}

document.addEventListener("keydown", (event) => {
  const step = { j: 1, k: -1 }[event.key];
  if (!step || event.ctrlKey || event.metaKey || event.target.matches("input, textarea, select")) return;
  const links = [...document.querySelectorAll("#chat-list a")];
  const from = links.includes(event.target) ? event.target : links.find((link) => link.ariaCurrent);
  links[from ? links.indexOf(from) + step : 0]?.focus();
});

document.addEventListener("visibilitychange", () => document.hidden || refresh());
showElapsed();
(function poll() {
  setTimeout(() => refresh().then(poll), POLL_MS);
})();
