// Messages that the server has not yet acknowledged. Each keeps its client_id, so sending it again never doubles it.
import { byId, showProblem, stamp, word } from "./dom.js";
import { tab } from "./storage.js";

const RETRY_MS = 2500;

export class Outbox {
  #items = [];
  #owner = null;
  #sending = null;

  /** `deliver(body)` posts one message. `onRefused(text)` gets back one that can never be sent. */
  constructor(deliver, onRefused) {
    Object.assign(this, { deliver, onRefused });
    addEventListener("online", () => this.#pump());
  }

  get empty() {
    return this.#items.length === 0;
  }

  /** What was written before there was a customer stays; what another customer left unsent is dropped. */
  belongTo(owner) {
    const saved = tab.get("outbox");
    if (this.#owner !== null && this.#owner !== owner) this.#items = [];
    else if (this.empty && saved?.owner === owner) this.#items = saved.items;
    this.#owner = owner;
    this.#changed();
  }

  add(text, action = "") {
    const id = [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");
    this.#items.push({ body: { text, action, client_id: id }, failed: false });
    this.#changed();
  }

  /** The next message goes as soon as this one is stored, without waiting for its reply. */
  acknowledge(clientId) {
    if (!this.#items.some((item) => item.body.client_id === clientId)) return;
    this.#items = this.#items.filter((item) => item.body.client_id !== clientId);
    this.#changed();
  }

  #changed() {
    tab.set("outbox", this.empty ? null : { owner: this.#owner, items: this.#items });
    this.#draw();
    this.#pump();
  }

  #draw() {
    const status = word(this.#items[0]?.failed ? "retrying" : "sending");
    byId("outbox").replaceChildren(...this.#items.map(({ body }) => stamp("unsent", { text: body.text, status })[0]));
  }

  async #pump() {
    const [item] = this.#items;
    if (!item || this.#sending === item) return;
    this.#sending = item;
    try {
      await this.deliver(item.body);
    } catch (failure) {
      if (!this.#items.includes(item)) return;
      if (failure.temporary) {
        item.failed = true;
        this.#sending = null;
        this.#draw();
        setTimeout(() => this.#pump(), RETRY_MS);
        return;
      }
      showProblem(failure.message);
      this.onRefused(item.body.text);
    }
    this.acknowledge(item.body.client_id);
  }
}
