// The demo's side panel: Session, State, Memory and Context of the current chat.
import { call } from "./api.js";
import { byId, element } from "./dom.js";

const SETTLE_MS = [100, 1500]; // the second look shows what the worker has learnt meanwhile
let timers = [];

function list(name, pairs) {
  const filled = pairs.filter(([, value]) => value && value.length !== 0);
  byId(`inside-${name}`).replaceChildren(...filled.flatMap(([key, value]) => [element("dt", key), element("dd", value)]));
}

function draw({ session, state = {}, memory = [], commands = [], context }) {
  const { id, started_at, ...about } = session ?? {};
  list("session", [["id", id?.slice(0, 8)], ...Object.entries(about)]);
  list("state", Object.entries(state));
  byId("inside-commands").replaceChildren(...commands.map((command) => element("li", command)));
  list("memory", memory);
  list("context", context ? [...Object.entries(context.blocks), ["Σ", `${context.tokens} / ${context.budget}`]] : []);
  byId("inside-budget").value = context ? context.tokens / context.budget : 0;
}

addEventListener("chat", ({ detail: session }) => {
  timers.forEach(clearTimeout);
  if (!session) return draw({});
  timers = SETTLE_MS.map((delay) => setTimeout(() => call("GET", `/demo/inside/${session.id}`).then(draw, () => {}), delay));
});
