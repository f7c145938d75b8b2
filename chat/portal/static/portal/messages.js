// One message as the page shows it: its text, order cards, sources and buttons.
import { call } from "./api.js";
import { byId, day, element, money, stamp, time, word } from "./dom.js";

export function drawMessage(message, onPress) {
  const [node] = stamp("message", {
    speaker: message.speaker || word(message.role === "customer" ? "you" : message.role),
    text: message.text,
    time: time(message.sent_at),
    cards: message.cards.map(drawOrder),
    sources: message.sources.map(drawSource),
    remembered: message.remembered,
    buttons: onPress ? message.buttons.map((button) => drawButton(button, onPress)) : [],
  });
  node.classList.add(message.notice ? "event" : message.role);
  node.dataset.id = message.id;
  return node;
}

function drawOrder(order) {
  const [node, slots] = stamp("order", {
    items: order.items.join(" · "),
    status: word(`order-${order.status}`),
    number: order.id,
    placed: day(order.placed_at.length === 10 ? `${order.placed_at}T12:00` : order.placed_at),
    total: money(order.total, order.currency),
    shipment: Boolean(order.tracking_number),
    tracking: [order.carrier, order.tracking_number].filter(Boolean).join(" "),
  });
  slots.status.classList.add(order.status);
  return node;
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
  button.addEventListener("click", () => onPress(label, action));
  return button;
}
