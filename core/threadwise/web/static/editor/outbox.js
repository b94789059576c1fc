// Numbers edits, keeps them in the browser and sends them in order until each is acknowledged.

/** @import { Edit } from "./types.js" */
import { post, Refusal } from "./api.js";

/** @typedef {Edit & {client: string, number: number}} Numbered */

const BATCH = 100;
/** In characters: well under the server's limit on a request. */
const BATCH_LENGTH = 1_000_000;
const RETRY_MS = 1000;

class Outbox {
  /** Why the last attempt failed, if it did. */
  trouble = "";
  /** False while an unsent edit exists only in memory. */
  durable = true;
  onChange = () => {};
  /** Refusals that no page has shown yet. @type {[Edit, string][]} */
  #untold = [];
  /** @type {((edit: Edit, reason: string) => void) | null} */
  #onRefused = null;

  // Starts with the time, so that the edits of earlier page loads sort first.
  #client = `${Date.now()}-${crypto.getRandomValues(new Uint32Array(2)).join("")}`;
  #count = 0;
  /** @type {Promise<void> | null} */
  #sending = null;
  #retry = 0;

  /** @param {string} identity */
  constructor(identity) {
    this.identity = identity;
    this.prefix = `threadwise.outbox.${identity}.`;
    /** @type {Numbered[]} */
    this.pending = Object.entries(localStorage)
      .filter(([key]) => key.startsWith(this.prefix))
      .map(([, value]) => JSON.parse(value))
      .sort((a, b) => a.client.localeCompare(b.client) || a.number - b.number);
    addEventListener("beforeunload", (event) => this.durable || event.preventDefault());
  }

  /** @param {((edit: Edit, reason: string) => void) | null} listener */
  set onRefused(listener) {
    this.#onRefused = listener;
    if (listener) for (const refusal of this.#untold.splice(0)) listener(...refusal);
  }

  /** @param {Edit} edit */
  add(edit) {
    const numbered = { ...edit, client: this.#client, number: ++this.#count };
    this.pending.push(numbered);
    try {
      localStorage.setItem(this.#key(numbered), JSON.stringify(numbered));
    } catch {
      this.durable = false;
    }
    if (!this.trouble) this.flush();
  }

  /** Resolves once everything is acknowledged or an attempt has failed. */
  flush() {
    this.#sending ??= this.#send().finally(() => (this.#sending = null));
    return this.#sending;
  }

  async #send() {
    clearTimeout(this.#retry);
    try {
      while (this.pending.length) await this.#sendBatch();
      this.durable = true;
    } catch (error) {
      this.trouble = error instanceof Refusal ? error.message : "The server cannot be reached.";
      this.#retry = setTimeout(() => this.flush(), RETRY_MS);
      this.onChange();
    }
  }

  async #sendBatch() {
    let length = 0;
    const fits = (/** @type {Numbered} */ edit) =>
      (length += JSON.stringify(edit).length) < BATCH_LENGTH;
    const edits = this.pending.slice(0, BATCH).filter((edit, index) => fits(edit) || index === 0);
    /** @type {{refusals: (string | null)[]}} */
    const { refusals } = await post("edits", { identity: this.identity, edits });
    this.trouble = "";
    this.pending.splice(0, edits.length);
    edits.forEach((edit, index) => {
      localStorage.removeItem(this.#key(edit));
      const reason = refusals[index];
      if (reason && this.#onRefused) this.#onRefused(edit, reason);
      else if (reason) this.#untold.push([edit, reason]);
    });
    this.onChange();
  }

  /** @param {Numbered} edit */
  #key(edit) {
    return `${this.prefix}${edit.client}.${edit.number}`;
  }
}

/** @type {Map<string, Outbox>} */
const outboxes = new Map();

/** One outbox a person, which goes on sending while they visit other pages. @param {string} identity */
export function outboxOf(identity) {
  const outbox = outboxes.get(identity) ?? new Outbox(identity);
  outboxes.set(identity, outbox);
  return outbox;
}
