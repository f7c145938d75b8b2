// One message as the page shows it. Only the latest of a live chat has `onPress`, and so its choices.
import { call } from "./api.js";
import { drawOrder, drawPicker, drawProduct } from "./cards.js";
import { byId, element, stamp, time, word } from "./dom.js";
import * as photos from "./photos.js";

export function drawMessage(message, sessionId, onPress) {
  const [node, slots] = stamp("message", {
    speaker: message.speaker || word(message.role === "customer" ? "you" : message.role),
    photos: message.photos.map(photos.drawPhoto),
    text: message.text,
    time: time(message.sent_at),
    cards: [...message.cards.map(drawOrder), ...message.products.map(drawProduct)],
    sources: message.sources.map(drawSource),
    remembered: message.remembered,
    unhelpful: Boolean(message.reply_to),
    picker: onPress && message.picker ? [drawPicker(message.picker, onPress)] : [],
    buttons: onPress ? message.buttons.map((button) => drawButton(button, onPress)) : [],
  });
  node.classList.add(message.notice ? "event" : message.role);
  node.dataset.id = message.id;
  offerFeedback(message, `/api/v1/sessions/${sessionId}/messages/${message.id}/unhelpful`, slots, onPress);
  return node;
}

function offerFeedback(message, path, { unhelpful, sorry, person }, onPress) {
  unhelpful.ariaPressed = message.unhelpful;
  unhelpful.addEventListener("click", async () => {
    const marked = (await call(unhelpful.ariaPressed === "true" ? "DELETE" : "POST", path)).unhelpful;
    unhelpful.ariaPressed = marked;
    sorry.hidden = !marked;
    sorry.scrollIntoView({ block: "nearest" });
  });
  person.hidden = !onPress;
  person.addEventListener("click", () => onPress(person.textContent));
}

function drawSource(source) {
  const [node] = stamp("source", { title: source.title });
  node.addEventListener("click", async () => {
    const article = await call("GET", `/api/v1/articles/${source.id}`);
    byId("article-title").textContent = article.title;
    byId("article-body").textContent = article.body;
    byId("article").showModal();
  });
  return node;
}

function drawButton({ label, action, style }, onPress) {
  const button = element("button", label, style);
  button.addEventListener("click", () => (action === "upload" ? photos.choose() : onPress(label, action)));
  return button;
}
