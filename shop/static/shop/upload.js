// Sends the form without leaving the page, so that the chosen file can be previewed and then imported.

const form = document.getElementById("order-upload");
const report = document.getElementById("order-report");
const progress = document.getElementById("order-progress");
const file = form.elements.file;

function complain(text) {
  const notice = document.createElement("p");
  notice.className = "rg-notice danger";
  notice.textContent = text;
  report.replaceChildren(notice);
}

async function send(step) {
  if (!file.files.length) return;
  if (file.files[0].size > Number(form.dataset.limit)) return complain(form.dataset.tooLarge);
  const body = new FormData(form);
  body.set("step", step);
  const focused = document.activeElement.id;
  form.inert = true;
  progress.hidden = false;
  try {
    const response = await fetch(location.pathname, { method: "POST", body, redirect: "error" });
    if (response.ok) report.innerHTML = await response.text();
    else complain(response.status === 413 ? form.dataset.tooLarge : form.dataset.failed);
  } catch {
    complain(form.dataset.failed);
  } finally {
    form.inert = false;
    progress.hidden = true;
    document.getElementById(focused)?.focus();
  }
}

form.addEventListener("change", (event) => {
  if (event.target === file) report.replaceChildren(); // The last file's columns mean nothing for this one.
  send("preview");
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.submitter?.value ?? "preview");
});
