// The frame's side of the widget. The shop's page says who is signed in, and whether the frame is open.
import { call } from "./api.js";
import { byId, options, word } from "./dom.js";
import * as identity from "./identity.js";
import { browser } from "./storage.js";
import * as unread from "./unread.js";

const allowed = [location.origin, ...options.origins];
// These hold nothing of the chat, and frame-ancestors has already limited who the parent can be.
const tell = (type, rest) => parent.postMessage({ type, ...rest }, "*");

export function attach(onShown) {
  let vouchedBy = null;
  let waiting = null;
  let queue = Promise.resolve();
  let parentOrigin = null;
  let isOpen = false;
  let missed = 0; // the assistant's answers since the frame was closed, which the server does not count as unread
  const tellUnread = () => {
    const count = (waiting?.unread ?? unread.total()) + missed;
    tell("unread", { count, label: count ? `${word("launcher")} (${word("unread")}: ${count})` : word("launcher") });
  };

  async function obey({ jwt, open, signedOut }) {
    isOpen = open;
    if (open || signedOut) missed = 0;
    if (signedOut) await identity.signOut();
    if (jwt !== vouchedBy) {
      vouchedBy = jwt;
      if (identity.me && !identity.me.guest) await identity.signOut();
      waiting = null;
      if (jwt) waiting = await call("POST", "/portal/shop-voucher", { jwt });
      else await identity.restore();
    }
    // Somebody who only browses the shop is never signed in here, so nothing is stored about them.
    if (waiting && (open || waiting.chatting)) {
      await identity.enter("shop-sign-in", { jwt: waiting.voucher });
      waiting = null;
    }
    onShown(open);
    tellUnread();
  }

  addEventListener("message", ({ source, origin, data }) => {
    if (source !== parent || !allowed.includes(origin)) return;
    parentOrigin = origin;
    if (data.guest) browser.fallback.set("guest", data.guest);
    if (options.origins.includes(origin)) options.site = origin;
    queue = queue.then(() => obey(data)).catch((failure) => {
      onShown(data.open);
      Promise.reject(failure); // shown by the page's handler, without stopping the queue
    });
  });
  addEventListener("unstored", ({ detail: { key, value } }) => {
    if (key === "guest" && parentOrigin) parent.postMessage({ type: "guest", token: value }, parentOrigin);
  });
  addEventListener("me", tellUnread);
  addEventListener("incoming", ({ detail: message }) => {
    if (!isOpen && message.reply_to) missed += 1;
    tellUnread();
  });
  addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Escape" && !isComposing && !document.querySelector("dialog[open]")) tell("close");
  });
  byId("close-widget").addEventListener("click", () => tell("close"));
  tell("ready", { label: word("launcher") });
}
