// One form, in the mode that the address names: sign-in, register, invitation=CODE, forgot or reset=CODE.
import { call } from "./api.js";
import { byId, options, word } from "./dom.js";
import * as identity from "./identity.js";

export const MODES = ["sign-in", "register", "invitation", "forgot", "reset"];
const form = byId("password-form");
let mode = "sign-in";
let code = "";

export function openSignIn(name, argument = "") {
  [mode, code] = [form && MODES.includes(name) ? name : "sign-in", argument];
  byId("reply-waits").hidden = name !== "support-chat";
  byId("sign-in-title").textContent = word(`title-${mode}`);
  for (const part of document.querySelectorAll("[data-modes]")) {
    part.hidden = !part.dataset.modes.split(" ").includes(mode);
    for (const input of part.querySelectorAll("input")) input.disabled = part.hidden;
  }
  if (!form) return;
  byId("reset-sent").hidden = true;
  byId("enter").textContent = word(`submit-${mode}`);
  form.elements.password.autocomplete = mode === "sign-in" ? "current-password" : "new-password";
}

export function switchLanguage(language, hash = location.hash) {
  const address = new URL(location);
  address.searchParams.set("lang", language);
  address.hash = hash;
  location.replace(address);
}

async function submit(fields) {
  if (mode === "forgot") {
    await call("POST", "/portal/forgot", fields);
    byId("reset-sent").hidden = false;
    return;
  }
  await identity.enter(mode === "invitation" ? "register" : mode, { ...fields, ...(code && { [mode]: code }) });
  form.reset();
  location.replace("#chat");
}

form?.addEventListener("submit", (event) => {
  event.preventDefault();
  byId("enter").disabled = true; // a link works once, so a double tap would end in an error
  submit(Object.fromEntries(new FormData(form))).finally(() => (byId("enter").disabled = false));
});

for (const button of document.querySelectorAll("[data-person]")) {
  button.addEventListener("click", async () => {
    await identity.enter("shop-sign-in", await call("GET", `/demo/jwt/${button.dataset.person}`));
    if (button.dataset.speaks === options.language) location.replace("#chat");
    else switchLanguage(button.dataset.speaks, "#chat");
  });
}
