import { call } from "./api.js";
import { byId, options } from "./dom.js";
import * as identity from "./identity.js";

const form = byId("password-form");
let invitation = "";

export function openSignIn(code = "") {
  invitation = code;
  if (!form) return;
  byId("invited").hidden = !invitation;
  byId("enter").hidden = byId("enter").disabled = Boolean(invitation);
  byId("register").hidden = !invitation && !options.guests;
}

export function switchLanguage(language, hash = location.hash) {
  const address = new URL(location);
  address.searchParams.set("lang", language);
  address.hash = hash;
  location.replace(address);
}

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  await identity.enter(event.submitter.value, { ...Object.fromEntries(new FormData(form)), invitation });
  form.reset();
  location.replace("#chat");
});

// With an invitation the first button is disabled, which would stop Enter from submitting.
form?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !invitation) return;
  event.preventDefault();
  form.requestSubmit(byId("register"));
});

for (const button of document.querySelectorAll("[data-person]")) {
  button.addEventListener("click", async () => {
    await identity.enter("shop-sign-in", await call("GET", `/demo/jwt/${button.dataset.person}`));
    if (button.dataset.speaks === options.language) location.replace("#chat");
    else switchLanguage(button.dataset.speaks, "#chat");
  });
}
