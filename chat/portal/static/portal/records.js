// Past conversations and tickets.
import { all, call } from "./api.js";
import { byId, day, stamp, time, word } from "./dom.js";
import { me } from "./identity.js";
import { drawMessage } from "./messages.js";

export async function openHistory() {
  byId("history").replaceChildren();
  byId("older").hidden = true;
  if (me) await addSessions("/api/v1/sessions");
}

async function addSessions(path) {
  const { results, next } = await call("GET", path);
  byId("history").append(...results.filter((session) => session.opening).map(drawSession));
  byId("older").hidden = !next;
  byId("older").onclick = () => addSessions(next);
}

function drawSession({ id, status, opening, started_at: at }) {
  const [node, slots] = stamp("session", { opening, time: `${day(at)} ${time(at)}`, open: status === "open" });
  slots.link.href = status === "open" ? "#chat" : `#past=${id}`;
  return node;
}

export async function openPast(id) {
  byId("past").replaceChildren();
  const messages = me ? await all(`/api/v1/sessions/${encodeURIComponent(id)}/messages`) : [];
  if (messages.length) byId("past-title").textContent = day(messages[0].sent_at);
  byId("past").replaceChildren(...messages.map((message) => drawMessage(message)));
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
    reason: ticket.decision_reason,
  });
  slots.status.classList.add(ticket.status);
  return node;
}
