// Messages that the server has not yet acknowledged. Each keeps its client_id, so sending it again never doubles it.
import { byId, showProblem, stamp, word } from "./dom.js";
import { tab } from "./storage.js";

const RETRY_MS = 2500;

export class Outbox {
  #items = [];
  #owner = null;
  #sending = null;

  /** `deliver(body, files)` posts one message. `onRefused(text, files)` gets back one that can never be sent. */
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

  add(text, action = "", files = undefined) {
    const id = [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");
    this.#items.push({ body: { text, action, client_id: id }, files, failed: false });
    this.#changed();
  }

  /** The next message goes as soon as this one is stored, without waiting for its reply. */
  acknowledge(clientId) {
    if (!this.#items.some((item) => item.body.client_id === clientId)) return;
    this.#items = this.#items.filter((item) => item.body.client_id !== clientId);
    this.#changed();
  }

  #changed() {
    const items = this.#items.filter((item) => !item.files); // photos are too large for web storage
    tab.set("outbox", items.length ? { owner: this.#owner, items } : null);
    this.#draw();
    this.#pump();
  }

  #draw() {
    const status = word(this.#items[0]?.failed ? "retrying" : "sending");
    const textOf = ({ body, files = [] }) => [...files.map((file) => file.name), body.text].filter(Boolean).join("\n");
    byId("outbox").replaceChildren(...this.#items.map((item) => stamp("unsent", { text: textOf(item), status })[0]));
  }

  async #pump() {
    const [item] = this.#items;
    if (!item || this.#sending === item) return;
    this.#sending = item;
    try {
      await this.deliver(item.body, item.files);
    } catch (failure) {
      if (!this.#items.includes(item)) return;
      if (failure.temporary) {
        item.failed = true;
        this.#sending = null;
        this.#draw();
        setTimeout(() => this.#pump(), RETRY_MS);
        return;
      }
      this.onRefused(item.body.text, item.files ?? []);
      showProblem(failure.message);
    }
    this.acknowledge(item.body.client_id);
  }
}
