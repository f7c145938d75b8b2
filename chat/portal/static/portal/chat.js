// The current conversation. Fires "chat" on window, with the session, whenever it changes.
import { call } from "./api.js";
import { byId, options, showProblem, word } from "./dom.js";
import * as identity from "./identity.js";
import { drawMessage } from "./messages.js";
import { Outbox } from "./outbox.js";
import { follow } from "./stream.js";

const [log, box, scroller] = ["log", "text", "scroller"].map(byId);
const otherTabs = new BroadcastChannel("regulars.sessions");
const outbox = new Outbox(deliver, (text) => (box.value ||= text));
let session = null;
let unfollow = () => {};
let joining = Promise.resolve();
let caughtUp = false;

function show(next) {
  if (next?.id !== session?.id) {
    unfollow();
    log.replaceChildren();
    showDraft(null);
    caughtUp = false;
    unfollow = next ? follow(next.id, onEvent) : () => {};
  }
  session = next;
  keepingAtBottom(drawFrame);
  dispatchEvent(new CustomEvent("chat", { detail: session }));
}

function drawFrame() {
  const open = session?.status === "open";
  byId("notice").hidden = Boolean(identity.me?.notice_seen);
  byId("welcome").hidden = Boolean(session) || !outbox.empty;
  byId("statusbar").hidden = !open;
  byId("ended").hidden = !session || open;
  if (!session) return;
  byId("statusbar").dataset.handler = session.handler;
  byId("handler").textContent = word(`handler-${session.handler}`);
  byId("hand-back").hidden = session.handler === "assistant";
  byId("rated").hidden = !session.rating;
  for (const star of document.querySelectorAll("[data-rating]")) star.ariaPressed = Number(star.dataset.rating) === session.rating;
  if (!open || session.handler !== "assistant") showDraft(null);
  if (!open) retireButtons();
}

function onEvent(name, data) {
  if (name === "message") add(data);
  if (name === "draft") keepingAtBottom(() => showDraft(data.text));
  if (name === "session") {
    caughtUp = true;
    show(data);
  }
}

/** A message may arrive twice, as the answer to a POST and on the stream, and in either order. */
function add(message) {
  if (log.querySelector(`[data-id="${message.id}"]`)) return;
  keepingAtBottom(() => {
    const later = [...log.children].find((node) => Number(node.dataset.id) > message.id);
    if (!later && !message.notice) retireButtons();
    if (message.role !== "customer") showDraft(null);
    log.insertBefore(drawMessage(message, later ? null : send), later ?? null);
    outbox.acknowledge(message.client_id);
  });
  if (caughtUp && message.role !== "customer") dispatchEvent(new Event("incoming"));
}

function retireButtons() {
  for (const choices of log.querySelectorAll(".choices")) choices.remove();
}

function showDraft(text) {
  byId("draft").hidden = text === null;
  byId("draft").querySelector(".text").textContent = text ?? "";
}

function keepingAtBottom(change) {
  const atBottom = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
  change();
  if (atBottom) scroller.scrollTop = scroller.scrollHeight;
}

/** Shows the customer's open session, making one if `create` says how. One tab at a time, so that two tabs agree. */
function join(create = null) {
  async function findOrCreate() {
    if (!identity.me || session?.status === "open") return;
    const { results } = await call("GET", "/api/v1/sessions");
    const listed = results.find((each) => each.status === "open");
    const found = listed && (await call("GET", `/api/v1/sessions/${listed.id}`));
    if (found?.status === "open") return show(found);
    if (!create) return;
    show(await call("POST", "/api/v1/sessions", { language: options.language, ...create }));
    otherTabs.postMessage("opened");
  }
  const attempt = joining.then(() => navigator.locks?.request("regulars.join", findOrCreate).catch(withoutLock) ?? findOrCreate());
  const withoutLock = (error) => (error.name === "SecurityError" ? findOrCreate() : Promise.reject(error));
  joining = attempt.catch(() => {});
  return attempt;
}

async function deliver(body) {
  await identity.required();
  await join({ greet: false });
  const { id } = session;
  try {
    const turn = await call("POST", `/api/v1/sessions/${id}/messages`, body);
    if (session?.id === id) [turn.message, turn.reply].filter(Boolean).forEach(add);
  } catch (failure) {
    if (failure.status !== 409) throw failure;
    show(null); // it expired, so the message starts the next one
    await deliver(body);
  }
}

function send(text, action) {
  showProblem(null);
  retireButtons();
  outbox.add(text, action);
  drawFrame();
  scroller.scrollTop = scroller.scrollHeight;
  box.focus();
}

function fitBox() {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
}

const act = (path, body = {}) => call("POST", `/api/v1/sessions/${session.id}/${path}`, body).then(show);

export function reset() {
  show(null);
  outbox.belongTo(identity.me?.id ?? null);
  if (!identity.me) box.value = "";
  return join();
}

export async function open() {
  drawFrame();
  scroller.scrollTop = scroller.scrollHeight;
  if (matchMedia("(pointer: fine)").matches) box.focus();
  if (!session && outbox.empty) await join({ greet: true });
}

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = box.value.trim();
  if ([...text].length > options.longest) return showProblem(word("too-long"));
  if (text) send(text);
  box.value = "";
  fitBox();
});
box.addEventListener("keydown", (event) => {
  const composing = event.isComposing || event.keyCode === 229; // Safari ends the composition before this event
  if (event.key !== "Enter" || event.shiftKey || composing) return;
  event.preventDefault();
  byId("composer").requestSubmit();
});
box.addEventListener("input", fitBox);
for (const starter of byId("welcome").querySelectorAll("button")) starter.addEventListener("click", () => send(starter.textContent));
for (const star of document.querySelectorAll("[data-rating]")) star.addEventListener("click", () => act("rating", { rating: Number(star.dataset.rating) }));
byId("end-chat").addEventListener("click", () => act("close"));
byId("hand-back").addEventListener("click", () => act("hand-back"));
byId("new-chat").addEventListener("click", () => join({ greet: true }).then(() => box.focus()));
byId("notice-seen").addEventListener("click", () => identity.choose({ notice_seen: true }).then(open));
otherTabs.addEventListener("message", () => join());
