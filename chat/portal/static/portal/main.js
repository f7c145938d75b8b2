// Starts the portal, and shows the view that the address names.
import { Failure } from "./api.js";
import * as chat from "./chat.js";
import { byId, options, showProblem, word } from "./dom.js";
import { attach } from "./embed.js";
import * as identity from "./identity.js";
import { openMemory } from "./memory.js";
import { openHistory, openPast, openTickets } from "./records.js";
import { MODES, openSignIn, switchLanguage } from "./sign-in.js";
import "./unread.js";

const VIEWS = { chat: chat.open, history: openHistory, past: openPast, tickets: openTickets, memory: openMemory };
let shown = false;

function viewFor(asked) {
  if (!identity.me && !options.guests) return "sign-in";
  if (Object.hasOwn(VIEWS, asked)) return asked;
  if (MODES.includes(asked)) return "sign-in";
  const mustChoose = asked === "support-chat" || (options.demo && !options.embedded); // an e-mail's link, or the demo
  return mustChoose && !identity.me ? "sign-in" : "chat";
}

function route() {
  chat.leave();
  if (!shown) return;
  const [asked, argument] = location.hash.slice(1).split("=");
  const name = viewFor(asked);
  for (const view of document.querySelectorAll(".view")) view.hidden = view.id !== `view-${name}`;
  for (const link of document.querySelectorAll(".tabs a")) {
    link.ariaCurrent = link.hash === `#${name === "past" ? "history" : name}` ? "page" : null;
  }
  byId(`${name}-title`)?.focus();
  if (name === "sign-in") openSignIn(asked, argument);
  else VIEWS[name](argument);
}

function showView(visible) {
  shown = visible;
  route();
}

function onCustomer() {
  const { me } = identity;
  const known = Boolean(me && !me.guest);
  byId("who").textContent = known ? me.name || word("signed-in") : word("guest");
  if (!options.embedded) {
    byId("sign-out").hidden = !known;
    byId("sign-in-link").hidden = known || !(options.accounts || options.demo);
  }
  for (const id of ["history", "past", "tickets", "memories"]) byId(id).replaceChildren();
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  chat.reset();
  route();
}

/** A link from the shop may carry its JWT. A guest's chat follows only if the link really was on the shop's site. */
async function start() {
  const jwt = location.hash.match(/^#jwt=(.+)/)?.[1];
  if (!jwt) return identity.restore();
  history.replaceState(null, "", "#chat");
  const carryOver = options.origins.some((origin) => document.referrer.startsWith(`${origin}/`));
  await identity.enter("shop-sign-in", { jwt }, { carryOver });
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Failure)) return;
  event.preventDefault();
  if (event.reason.status !== 401 && event.reason.message) showProblem(event.reason.message);
});
addEventListener("customer", onCustomer);
addEventListener("hashchange", () => {
  showProblem(null);
  route();
});
byId("sign-out")?.addEventListener("click", () => {
  history.replaceState(null, "", location.pathname + location.search);
  identity.signOut();
});
for (const button of document.querySelectorAll("[data-language]")) button.addEventListener("click", () => switchLanguage(button.dataset.language));

if (options.mail) await import("./email.js");
if (byId("inside")) await import("./inside.js");
if (options.embedded) attach(showView);
else start().finally(() => showView(true));
