// Past conversations and tickets.
import { all, call } from "./api.js";
import { drawPair } from "./cards.js";
import { byId, confirmed, day, money, stamp, time, word } from "./dom.js";
import { me } from "./identity.js";
import { drawMessage } from "./messages.js";

export async function openHistory() {
  byId("history").replaceChildren();
  byId("older").hidden = true;
  if (me) await addSessions("/api/v1/sessions", "replaceChildren");
}

async function addSessions(path, how) {
  const { results, next } = await call("GET", path);
  byId("history")[how](...results.filter((session) => session.opening || session.unread || session.handler !== "assistant").map(drawSession));
  byId("older").hidden = !next;
  byId("older").onclick = () => addSessions(next, "append");
}

function drawSession({ id, status, opening, unread, started_at: at }) {
  const open = status === "open";
  const [node, slots] = stamp("session", { opening: opening || word("staff"), time: `${day(at)} ${time(at)}`, open, unread: unread > 0 });
  slots.link.href = open || unread ? `#chat=${id}` : `#past=${id}`;
  return node;
}

export async function openPast(id) {
  byId("past").replaceChildren();
  const messages = me ? await all(`/api/v1/sessions/${encodeURIComponent(id)}/messages?peek=${document.hidden}`) : [];
  if (messages.length) byId("past-title").textContent = day(messages[0].sent_at);
  byId("past").replaceChildren(...messages.map((message) => drawMessage(message, id)));
}

export async function openTickets() {
  const tickets = me ? await all("/api/v1/tickets") : [];
  byId("tickets").replaceChildren(...tickets.map(drawTicket));
}

function drawTicket(ticket) {
  const about = [`#${ticket.id}`, ticket.order_id && `${word("order")} ${ticket.order_id}`, day(ticket.created_at)];
  const [node, slots] = stamp("ticket", {
    kind: word(`ticket-${ticket.kind}`),
    status: word(`ticket-${ticket.status}`),
    about: about.filter(Boolean).join(" · "),
    details: detailsOf(ticket).filter(([, value]) => value).map(([name, value]) => drawPair(word(`detail-${name}`, name), value)),
    withdraw: ticket.withdrawable,
  });
  slots.status.classList.add(ticket.status);
  slots.withdraw.ariaLabel = `${slots.withdraw.textContent}: ${slots.kind.textContent} #${ticket.id}`;
  slots.withdraw.addEventListener("click", async () => {
    if (!(await confirmed("confirm-withdraw"))) return;
    await call("POST", `/api/v1/tickets/${ticket.id}/withdrawal`).finally(openTickets);
    byId("tickets-title").focus();
  });
  return node;
}

function detailsOf({ items, amount, currency, status, details, summary, due_at: due, decision_reason: answer, kind }) {
  const told = Object.values(details).includes(summary);
  return [
    ["items", items.map(({ name, quantity }) => (quantity > 1 ? `${name} × ${quantity}` : name)).join("\n")],
    [status === "approved" ? "approved" : "amount", amount && money(amount, currency)],
    ...Object.entries(details).map(([name, value]) => [name, name === "price_difference" ? money(value, currency) : value]),
    [kind === "promise" ? "promise" : "summary", !told && summary],
    ["due", status === "open" && due && day(due)],
    ["answer", answer],
  ];
}

addEventListener("incoming", () => byId("view-tickets").hidden || openTickets());
