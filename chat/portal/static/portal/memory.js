// "What we remember", and the customer's choices about their data.
import { all, call, request } from "./api.js";
import { byId, confirmed, showProblem, stamp, word } from "./dom.js";
import * as identity from "./identity.js";

const mine = (rest) => `/api/v1/customers/${encodeURIComponent(identity.me.id)}/${rest}`;
const UNDO_MS = 8000;
const deletions = new Set(); // those that can still be undone; calling one carries it out
const finishDeleting = () => Promise.allSettled([...deletions].map((finish) => finish()));

export async function openMemory() {
  await finishDeleting();
  byId("memory-on").checked = identity.me?.memory_enabled ?? true;
  byId("download").disabled = byId("ask-erasure").disabled = !identity.me;
  byId("data-result").hidden = true;
  const memories = identity.me ? await all(mine("memories")) : [];
  byId("memories").replaceChildren(...memories.map(drawMemory));
}

function drawMemory(memory) {
  const [node, slots] = stamp("memory", { label: memory.label, value: memory.value, source: memory.source });
  const path = mine(`memories/${memory.id}`);
  const edit = (editing) => {
    slots.form.hidden = !editing;
    slots.shown.hidden = editing;
    (editing ? slots.input : slots.edit).focus();
  };
  slots.input.defaultValue = memory.value;
  slots.input.ariaLabel = memory.label;
  for (const button of [slots.edit, slots.remove]) button.ariaLabel = `${button.textContent}: ${memory.label}`;
  slots.edit.addEventListener("click", () => edit(true));
  slots.remove.addEventListener("click", () => deleteSoon(path, node, slots));
  slots.form.addEventListener("reset", () => edit(false));
  slots.form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await call("PATCH", path, { value: slots.input.value });
    await openMemory();
    byId("memory-title").focus();
  });
  return node;
}

/** A deleted memory cannot be brought back, so the request waits. Its row stays, or a second tap would hit the next. */
function deleteSoon(path, node, { deleted, undo, remove }) {
  const showDeleted = (yes) => {
    node.classList.toggle("deleted", yes);
    deleted.hidden = undo.hidden = !yes;
  };
  const stopWaiting = () => {
    clearTimeout(timer);
    deletions.delete(finish);
  };
  async function finish() {
    stopWaiting();
    undo.hidden = true;
    try {
      await request("DELETE", path, { keepalive: true });
    } catch (failure) {
      if (failure.status === 404) return;
      showDeleted(false);
      showProblem(failure.message);
    }
  }
  const timer = setTimeout(finish, UNDO_MS);
  deletions.add(finish);
  showDeleted(true);
  undo.focus();
  undo.onclick = () => {
    stopWaiting();
    showDeleted(false);
    remove.focus();
  };
}

document.addEventListener("visibilitychange", () => document.hidden && finishDeleting());
for (const name of ["pagehide", "hashchange"]) addEventListener(name, finishDeleting);
addEventListener("signing-out", ({ detail: unfinished }) => unfinished.push(finishDeleting()));

byId("memory-on").addEventListener("change", async ({ target }) => {
  const on = target.checked;
  try {
    if (on || (await confirmed("confirm-memory-off"))) await identity.choose({ memory_enabled: on });
  } finally {
    await openMemory();
  }
});

byId("download").addEventListener("click", async () => {
  await finishDeleting();
  const href = URL.createObjectURL(await (await request("GET", mine("export.zip"))).blob());
  Object.assign(document.createElement("a"), { href, download: "my-data.zip" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});

byId("ask-erasure").addEventListener("click", async () => {
  if (!(await confirmed("confirm-erasure"))) return;
  await call("POST", mine("erasure-request"), {});
  byId("data-result").textContent = word("erasure-asked");
  byId("data-result").hidden = false;
});
