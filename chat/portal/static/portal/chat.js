// The current conversation. Fires "chat" on window, with the session, whenever it changes.
import { call } from "./api.js";
import { byId, options, showProblem, word } from "./dom.js";
import * as identity from "./identity.js";
import { drawMessage } from "./messages.js";
import { Outbox } from "./outbox.js";
import * as photos from "./photos.js";
import { follow } from "./stream.js";

const [log, box, scroller] = ["log", "text", "scroller"].map(byId);
const otherTabs = new BroadcastChannel("regulars.sessions");
const outbox = new Outbox(deliver, (text, files) => {
  box.value ||= text;
  photos.stage(files);
});
let session = null;
let unfollow = () => {};
let joining = Promise.resolve();
let caughtUp = false;
let lastShownId = null; // outlasts a sign-in, so that a guest's chat goes on
let inView = false;
let unreported = 0; // the latest message from staff or notice whose showing the server has not heard of

function show(next) {
  if (next?.id !== session?.id) {
    unfollow();
    log.replaceChildren();
    showDraft(null);
    caughtUp = false;
    unreported = 0;
    unfollow = next ? follow(next.id, onEvent) : () => {};
  }
  session = next;
  lastShownId = next?.id ?? lastShownId;
  keepingAtBottom(() => {
    drawFrame();
    dispatchEvent(new CustomEvent("chat", { detail: session }));
  });
}

function drawFrame() {
  const open = session?.status === "open";
  byId("notice").hidden = Boolean(identity.me?.notice_seen);
  byId("self-made").hidden = !identity.me?.self_made;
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
    reportSeen();
  }
}

/** The stream only peeks, because it also runs behind another view or a closed widget. */
async function reportSeen() {
  const upTo = unreported;
  if (!upTo) return;
  if (inView && !document.hidden) {
    unreported = 0;
    const { id } = session;
    await call("POST", `/api/v1/sessions/${id}/seen`, { up_to: upTo }).catch(() => session?.id === id && (unreported ||= upTo));
  }
  identity.refresh();
}

/** A message may arrive twice, as the answer to a POST and on the stream, and in either order. */
function add(message) {
  if (log.querySelector(`[data-id="${message.id}"]`)) return;
  keepingAtBottom(() => {
    const later = [...log.children].find((node) => Number(node.dataset.id) > message.id);
    if (!later && !message.notice) retireButtons();
    if (message.role !== "customer") showDraft(null);
    log.insertBefore(drawMessage(message, session.id, later ? null : send), later ?? null);
    outbox.acknowledge(message.client_id);
  });
  if (message.role === "staff" || message.notice) unreported = Math.max(unreported, message.id);
  if (caughtUp && message.role !== "customer") dispatchEvent(new CustomEvent("incoming", { detail: message }));
}

function retireButtons() {
  for (const choices of log.querySelectorAll(".choices, .picker, .person")) choices.remove();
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

const fetchSession = (id) => call("GET", `/api/v1/sessions/${encodeURIComponent(id)}`);

/**
 * Shows the customer's open session, making one if `create` says how. Somebody who has come `toRead` gets a session
 * with an unread reply first, even one that has ended. One tab at a time, so that two tabs agree.
 */
function join({ create, toRead } = {}) {
  async function findOrCreate() {
    if (!identity.me || session?.status === "open" || (toRead && session)) return;
    const { results } = await call("GET", "/api/v1/sessions");
    const open = results.filter((each) => each.status === "open").map((each) => each.id);
    const [unread] = toRead ? Object.keys(identity.me.unread) : [];
    const id = open.includes(lastShownId) ? lastShownId : (unread ?? open[0]);
    const found = id && (await fetchSession(id));
    if (found && (found.status === "open" || id === unread)) return show(found);
    if (!create) return;
    show(await call("POST", "/api/v1/sessions", { language: options.language, site: options.site, ...create }));
    otherTabs.postMessage("opened");
  }
  const attempt = joining.then(() => navigator.locks?.request("regulars.join", findOrCreate).catch(withoutLock) ?? findOrCreate());
  const withoutLock = (error) => (error.name === "SecurityError" ? findOrCreate() : Promise.reject(error));
  joining = attempt.catch(() => {});
  return attempt;
}

function withPhotos({ text, client_id }, files) {
  const form = new FormData();
  for (const [name, value] of Object.entries({ text, client_id })) form.append(name, value);
  for (const file of files) form.append("photos", file);
  return form;
}

async function deliver(body, files) {
  await identity.required();
  await join({ create: { greet: false } });
  const { id } = session;
  try {
    const turn = await call("POST", `/api/v1/sessions/${id}/${files ? "photos" : "messages"}`, files ? withPhotos(body, files) : body);
    if (session?.id === id) [turn.message, turn.reply].filter(Boolean).forEach(add);
  } catch (failure) {
    if (failure.status !== 409) throw failure;
    show(null); // it expired, so the message starts the next one
    await deliver(body, files);
  }
}

function send(text, action, files) {
  showProblem(null);
  if (!files) retireButtons(); // photos may yet be refused
  outbox.add(text, action, files);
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
  if (!identity.me) {
    box.value = "";
    photos.takeStaged();
  }
  return join({ toRead: outbox.empty });
}

/** `id` names a session other than the usual one. */
export async function open(id) {
  if (id && identity.me) {
    history.replaceState(null, "", "#chat");
    await joining;
    await fetchSession(id).then(show, (failure) => showProblem(failure.message));
  }
  inView = !byId("view-chat").hidden;
  drawFrame();
  scroller.scrollTop = scroller.scrollHeight;
  reportSeen();
  if (matchMedia("(pointer: fine)").matches) box.focus();
  if (!session && outbox.empty) await join({ create: { greet: true }, toRead: true });
}

export const leave = () => (inView = false);

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = box.value.trim();
  if ([...text].length > options.longest) return showProblem(word("too-long"));
  const groups = photos.takeStaged();
  groups.forEach((files, place) => send(place ? "" : text, "", files));
  if (text && !groups.length) send(text);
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
byId("new-chat").addEventListener("click", () => join({ create: { greet: true } }).then(() => box.focus()));
byId("notice-seen").addEventListener("click", () => identity.choose({ notice_seen: true }).then(() => open()));
document.addEventListener("visibilitychange", reportSeen);
let lastHeight = 0;
new ResizeObserver(() => {
  scroller.scrollTop += Math.max(0, lastHeight - scroller.clientHeight); // a banner, a photo or the keyboard took room
  lastHeight = scroller.clientHeight;
}).observe(scroller);
otherTabs.addEventListener("message", () => join());
