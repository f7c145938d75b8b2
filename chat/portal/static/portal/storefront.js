// What a shop does: tell the widget who has signed in, and when they sign out.
const person = document.getElementById("person");

async function follow() {
  sessionStorage.setItem("person", person.value);
  if (!person.value) return window.Regulars.signOut();
  const { jwt } = await (await fetch(`/demo/jwt/${person.value}`)).json();
  window.Regulars.signIn(jwt);
}

person.addEventListener("change", follow);
person.value = sessionStorage.getItem("person") ?? "";
if (person.value) follow();
