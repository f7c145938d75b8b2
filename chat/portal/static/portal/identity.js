// Who is chatting. Fires "customer" on window whenever that changes, and "me" whenever there is news of them.
import { call, useToken } from "./api.js";
import { options, showProblem, word } from "./dom.js";
import { browser } from "./storage.js";

// The widget stores only a guest's token. One that the shop vouched for lives in memory, so that it can never
// outlast the shop's own sign-in.
const KEY = options.embedded ? "guest" : "token";
const POLL_MS = 30_000;
let token = null;
let lastAsked = 0;
export let me = null;

async function become(next) {
  useToken((token = next));
  me = null;
  if (token) me = await call("GET", "/portal/me").catch((failure) => (failure.temporary ? Promise.reject(failure) : null));
  if (token !== next) return;
  dispatchEvent(new Event("customer"));
  dispatchEvent(new Event("me"));
}

async function update(method, choices) {
  const asked = ++lastAsked;
  const answer = await call(method, "/portal/me", choices);
  if (asked !== lastAsked && !choices) return; // a later answer knows better
  me = answer;
  dispatchEvent(new Event("me"));
}

/** Brings the unread marks up to date. It is also how an idle tab learns that its account is gone. */
export const refresh = () => me && update("GET").catch(() => {});

export const restore = () => become(browser.get(KEY));

export async function enter(door, body = {}, { carryOver = true } = {}) {
  const issued = await call("POST", `/portal/${door}`, { ...body, guest_token: (carryOver && browser.get(KEY)) || "" });
  browser.set(KEY, options.embedded && door !== "guest" ? null : issued.token);
  await become(issued.token);
}

/** A visitor becomes a guest only on doing something, so that merely opening the page stores nothing. */
export async function required() {
  if (!me) await (token ? become(token) : enter("guest"));
  return me;
}

export async function signOut() {
  const unfinished = [];
  dispatchEvent(new CustomEvent("signing-out", { detail: unfinished }));
  await Promise.allSettled(unfinished);
  browser.set(KEY, null);
  const revoked = token && call("DELETE", "/portal/me").catch(() => {});
  await become(null);
  await revoked;
}

export async function choose(choices) {
  await required();
  await update("PATCH", choices);
}

setInterval(refresh, POLL_MS);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("focus", refresh);
addEventListener("storage", ({ key }) => {
  if (key === `regulars.${KEY}` && !(options.embedded && me && !me.guest)) restore();
});
addEventListener("token-refused", () => {
  if (me && !me.guest) showProblem(word("signed-out"));
  if (browser.get(KEY) === token) browser.set(KEY, null);
  become(browser.get(KEY));
});
