// Regulars on a shop's page: <script src="https://support.example/widget.js" data-jwt="..." defer></script>
// The chat lives in a frame and uses no cookies. See docs/portal.md for window.Regulars.
(() => {
  "use strict";
  if (window.Regulars) return;
  const script = document.currentScript;
  const origin = new URL(script.src).origin;
  const language = script.dataset.lang || document.documentElement.lang || navigator.language;
  const STYLE = `
    :host { all: initial; }
    [hidden] { display: none !important; }
    button { position: fixed; z-index: 2147483000; right: 20px; bottom: 20px; display: grid; place-items: center;
      width: 56px; height: 56px; border: 0; border-radius: 50%; background: #0f766e; box-shadow: 0 4px 16px #0004; cursor: pointer; }
    button:hover { background: #115e59; }
    button:focus-visible { outline: 3px solid #14b8a6; outline-offset: 3px; }
    button[data-unread][aria-expanded="false"]::after { content: attr(data-unread); position: absolute; top: -3px; right: -3px; min-width: 20px;
      border-radius: 10px; background: #c62828; color: #fff; font: 600 12px/20px system-ui, sans-serif; }
    svg { width: 27px; height: 27px; fill: #fff; }
    iframe { position: fixed; z-index: 2147483001; right: 20px; bottom: 88px; width: 400px; height: min(640px, 100dvh - 160px);
      border: 0; border-radius: 16px; background: Canvas; box-shadow: 0 8px 40px #0004; }
    @media (max-width: 480px), (max-height: 560px) { iframe { inset: 0; width: 100%; height: 100dvh; border-radius: 0; } }`;

  const host = document.createElement("regulars-chat");
  const root = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet(); // unlike a <style>, a strict CSP allows this
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];

  const launcher = root.appendChild(document.createElement("button"));
  const icon = launcher.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "svg"));
  icon.setAttribute("viewBox", "0 0 24 24");
  icon.appendChild(document.createElementNS(icon.namespaceURI, "path"))
    .setAttribute("d", "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-7l-5 4v-4a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z");
  launcher.hidden = true; // until the frame answers, which it never does on a site that is not allowed
  launcher.setAttribute("aria-expanded", "false");

  const frame = root.appendChild(document.createElement("iframe"));
  frame.hidden = true;
  frame.src = `${origin}/embed?lang=${encodeURIComponent(language)}`;

  let jwt = script.dataset.jwt || "";
  let ready = false;
  let signedOut = false;

  /** A guest's token is kept here only if the browser gives the frame no storage of its own. */
  function keptGuest(token) {
    const key = `regulars.guest.${origin}`;
    try {
      if (token) localStorage.setItem(key, token);
      if (token === null) localStorage.removeItem(key);
      return localStorage.getItem(key);
    } catch {
      return null; // the chat then lasts as long as the page
    }
  }

  function tell() {
    if (!ready) return;
    frame.contentWindow.postMessage({ jwt, open: !frame.hidden, signedOut, guest: keptGuest() }, origin);
    signedOut = false;
  }

  function show(open) {
    frame.hidden = !open;
    launcher.setAttribute("aria-expanded", String(open));
    (open ? frame : launcher).focus();
    tell();
  }

  /** An e-mail about a reply links here. */
  function followLink() {
    if (!ready || location.hash !== "#support-chat") return;
    history.replaceState(history.state, "", location.pathname + location.search);
    show(true);
  }

  addEventListener("hashchange", followLink);
  addEventListener("message", ({ source, origin: from, data }) => {
    if (source !== frame.contentWindow || from !== origin) return;
    if (data.type === "ready") {
      ready = true;
      frame.title = launcher.ariaLabel = data.label;
      launcher.hidden = false;
      tell();
      followLink();
    } else if (data.type === "close") {
      show(false);
    } else if (data.type === "guest") {
      keptGuest(data.token);
    } else if (data.type === "unread") {
      launcher.ariaLabel = data.label;
      if (data.count) launcher.dataset.unread = data.count;
      else delete launcher.dataset.unread;
    }
  });
  launcher.addEventListener("click", () => show(frame.hidden));

  window.Regulars = {
    open: () => show(true),
    close: () => show(false),
    signIn(token) {
      jwt = token;
      tell();
    },
    signOut() {
      jwt = "";
      signedOut = true;
      delete launcher.dataset.unread;
      tell();
    },
  };
  if (document.body) document.body.append(host);
  else addEventListener("DOMContentLoaded", () => document.body.append(host));
})();
