// The address at which the customer is told of a reply. The same form is in a chat that waits, and in the settings.
import { byId, word } from "./dom.js";
import * as identity from "./identity.js";

const NONE = { address: "", own: false, unconfirmed: "", notify: true };
let session = null;

function setUp(root) {
  const [form, status, known, remove] = ["form", "[data-status]", "[data-known]", "[data-remove]"].map((part) => root.querySelector(part));
  let editing = false;

  function draw() {
    const { address, own, unconfirmed, notify } = identity.me?.email ?? NONE;
    const shown = unconfirmed || address;
    const state = unconfirmed ? "unconfirmed" : !address ? "none" : notify ? "on" : "off";
    const text = word(`email-${state}`).replace("{address}", () => shown);
    if (status.textContent !== text) status.textContent = text; // or a screen reader would repeat it at each poll
    form.hidden = Boolean(shown) && !editing;
    known.hidden = !form.hidden;
    remove.hidden = !own && !unconfirmed;
  }

  function edit(now) {
    editing = now;
    form.reset();
    draw();
  }

  root.querySelector("[data-change]").addEventListener("click", () => {
    edit(true);
    form.elements.email.focus();
  });
  remove.addEventListener("click", () => identity.choose({ email: "" }));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    event.submitter.disabled = true;
    await identity.choose({ email: form.elements.email.value }).finally(() => (event.submitter.disabled = false));
    edit(false);
  });
  addEventListener("me", draw);
  addEventListener("customer", () => edit(false));
  draw();
}

function drawChoices() {
  const { address, notify } = identity.me?.email ?? NONE;
  const withStaff = session?.status === "open" && session.handler !== "assistant";
  const awaitsApproval = session?.state.stop_reason === "need_approval" && !address;
  byId("email-offer").hidden = !(withStaff || awaitsApproval) || !notify;
  byId("email-on").checked = notify;
  byId("email-on").hidden = !address && notify;
}

document.querySelectorAll(".email").forEach(setUp);
byId("email-on").addEventListener("change", ({ target }) => identity.choose({ notify: target.checked }).finally(drawChoices));
addEventListener("me", drawChoices);
addEventListener("chat", ({ detail }) => {
  session = detail;
  drawChoices();
});
drawChoices();
