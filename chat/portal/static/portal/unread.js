// The marks for staff replies and decisions that the customer has not seen: on the tabs, in the title, above the chat.
import { byId } from "./dom.js";
import * as identity from "./identity.js";

const TITLE = document.title;
let current = null;

export const total = () => Object.values(identity.me?.unread ?? {}).reduce((sum, count) => sum + count, 0);

function mark(id, count) {
  byId(id).hidden = !count;
  byId(id).firstElementChild.textContent = count;
}

function draw() {
  const unread = identity.me?.unread ?? {};
  const here = unread[current] ?? 0;
  const other = Object.keys(unread).find((id) => id !== current);
  mark("unread-chat", here);
  mark("unread-history", total() - here);
  byId("unread-elsewhere").hidden = !other;
  byId("unread-elsewhere").href = `#chat=${other}`;
  document.title = total() ? `(${total()}) ${TITLE}` : TITLE;
}

addEventListener("me", draw);
addEventListener("chat", ({ detail: session }) => {
  current = session?.id;
  draw();
});
