// Sends the form without leaving the page, so that the chosen file can be previewed and then imported.

const form = document.getElementById("order-upload");
const report = document.getElementById("order-report");
const progress = document.getElementById("order-progress");
const file = form.elements.file;
let pending = null;
let swapping = false;

function complain(text) {
  const notice = document.createElement("p");
  notice.className = "rg-notice danger";
  notice.textContent = text;
  report.replaceChildren(notice);
}

// The report holds controls, so the focus moves to the new copy of the one that had it, with anything half typed.
function show(html) {
  const old = report.contains(document.activeElement) && document.activeElement;
  swapping = true; // removing a half-typed box reports a change
  report.innerHTML = html;
  swapping = false;
  if (!old) return;
  const fresh = report.querySelector(`[name="${CSS.escape(old.name ?? "")}"]:enabled`) ?? file;
  fresh.focus({ preventScroll: true });
  if (old.type !== "text" || fresh.type !== "text" || fresh.value === old.value) return;
  fresh.value = old.value;
  fresh.addEventListener("blur", () => swapping || send("preview"), { once: true });
}

// The form stays usable meanwhile. A newer preview replaces an older one, and nothing is stored while one is on its way.
async function send(step) {
  if (!file.files.length || pending?.step === "store" || (pending && step === "store")) return;
  if (file.files[0].size > Number(form.dataset.limit)) return complain(form.dataset.tooLarge);
  const body = new FormData(form);
  body.set("step", step);
  const mine = (pending = { step });
  progress.hidden = false;
  const response = await fetch(location.pathname, { method: "POST", body, redirect: "error" }).catch(() => null);
  const html = response?.ok && (await response.text().catch(() => null));
  if (pending !== mine) return;
  pending = null;
  progress.hidden = true;
  if (html) show(html);
  else complain(response?.status === 413 ? form.dataset.tooLarge : form.dataset.failed);
}

form.addEventListener("change", (event) => {
  if (swapping) return;
  if (event.target === file) report.replaceChildren(); // The last file's columns mean nothing for this one.
  send("preview");
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.submitter?.value ?? "preview");
});
