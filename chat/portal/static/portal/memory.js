// "What we remember", and the customer's choices about their data.
import { all, call, request } from "./api.js";
import { byId, confirmed, stamp, word } from "./dom.js";
import * as identity from "./identity.js";

const mine = (rest) => `/api/v1/customers/${encodeURIComponent(identity.me.id)}/${rest}`;

export async function openMemory() {
  byId("memory-on").checked = identity.me?.memory_enabled ?? true;
  byId("download").disabled = byId("ask-erasure").disabled = !identity.me;
  byId("data-result").hidden = true;
  const memories = identity.me ? await all(mine("memories")) : [];
  byId("memories").replaceChildren(...memories.map(drawMemory));
}

function drawMemory(memory) {
  const [node, slots] = stamp("memory", { label: memory.label, value: memory.value, source: memory.source });
  const change = async (method, body) => {
    await call(method, mine(`memories/${memory.id}`), body);
    await openMemory();
    byId("memory-title").focus();
  };
  const edit = (editing) => {
    slots.form.hidden = !editing;
    slots.shown.hidden = editing;
    (editing ? slots.input : slots.edit).focus();
  };
  slots.input.defaultValue = memory.value;
  slots.input.ariaLabel = memory.label;
  for (const button of [slots.edit, slots.remove]) button.ariaLabel = `${button.textContent}: ${memory.label}`;
  slots.edit.addEventListener("click", () => edit(true));
  slots.remove.addEventListener("click", () => change("DELETE"));
  slots.form.addEventListener("reset", () => edit(false));
  slots.form.addEventListener("submit", (event) => {
    event.preventDefault();
    change("PATCH", { value: slots.input.value });
  });
  return node;
}

byId("memory-on").addEventListener("change", async ({ target }) => {
  const on = target.checked;
  try {
    if (on || (await confirmed("confirm-memory-off"))) await identity.choose({ memory_enabled: on });
  } finally {
    await openMemory();
  }
});

byId("download").addEventListener("click", async () => {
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
