// Who is chatting. Fires "customer" on window whenever that changes.
import { call, useToken } from "./api.js";
import { options, showProblem, word } from "./dom.js";
import { browser } from "./storage.js";

// The widget stores only a guest's token. One that the shop vouched for lives in memory, so that it can never
// outlast the shop's own sign-in.
const KEY = options.embedded ? "guest" : "token";
let token = null;
export let me = null;

async function become(next) {
  useToken((token = next));
  me = null;
  if (token) me = await call("GET", "/portal/me").catch((failure) => (failure.temporary ? Promise.reject(failure) : null));
  if (token === next) dispatchEvent(new Event("customer"));
}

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
  browser.set(KEY, null);
  const revoked = token && call("DELETE", "/portal/me").catch(() => {});
  await become(null);
  await revoked;
}

export async function choose(choices) {
  await required();
  me = await call("PATCH", "/portal/me", choices);
}

addEventListener("storage", ({ key }) => {
  if (key === `regulars.${KEY}` && !(options.embedded && me && !me.guest)) restore();
});
addEventListener("token-refused", () => {
  if (me && !me.guest) showProblem(word("signed-out"));
  if (browser.get(KEY) === token) browser.set(KEY, null);
  become(browser.get(KEY));
});
