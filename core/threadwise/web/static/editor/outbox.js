// Numbers edits, keeps them in the browser and sends them in order until each is acknowledged.
//
// Every tab also sends what other tabs have left waiting. The server stores each number once.

/** @import { Edit } from "./types.js" */
import { post, Refusal } from "./api.js";
import { inBrowser } from "./storage.js";

/** @typedef {Edit & {client: string, number: number}} Numbered */
/**
 * @typedef {object} Listener
 * @property {() => void} [onChange]
 * @property {(edit: Numbered, refusal: string | null) => boolean | void} [onSettled] True if it
 *   has told the person of the refusal.
 */

const BATCH = 100;
/** In characters: well under the server's limit on a request. */
const BATCH_LENGTH = 1_000_000;
const RETRY_MS = 1000;
/** The edit is drawn first: a server on the same computer would take the time from that. */
const PAINT_MS = 25;
/** How long another tab is given to send its own edits. */
const GRACE_MS = 3000;

class Outbox {
  /** @type {Numbered[]} */
  pending = [];
  /** Why the last attempt failed, if it did. */
  trouble = "";
  /** False while an unsent edit exists only in memory. */
  durable = true;
  /** Refusals that no page has told of. @type {{edit: Edit, reason: string}[]} */
  untold = [];
  // Starts with the time, so that the edits of earlier page loads sort first.
  client = `${Date.now()}-${crypto.getRandomValues(new Uint32Array(2)).join("")}`;

  #count = 0;
  /** @type {Set<Listener>} */
  #listeners = new Set();
  /** @type {Promise<void> | null} */
  #sending = null;
  #retry = 0;
  #grace = 0;

  /** @param {string} identity */
  constructor(identity) {
    this.identity = identity;
    this.prefix = `threadwise.outbox.${identity}.`;
    this.#adopt();
    addEventListener("beforeunload", (event) => this.durable || event.preventDefault());
    addEventListener("storage", ({ key, newValue }) => {
      if (!newValue || !key?.startsWith(this.prefix)) return;
      clearTimeout(this.#grace);
      this.#grace = setTimeout(() => this.#resume(), GRACE_MS);
    });
  }

  /** @param {Listener} listener @param {AbortSignal} signal */
  listen(listener, signal) {
    this.#listeners.add(listener);
    signal.addEventListener("abort", () => this.#listeners.delete(listener));
  }

  /** @param {Edit} edit */
  add(edit) {
    const numbered = { ...edit, client: this.client, number: ++this.#count };
    this.pending.push(numbered);
    if (!inBrowser.write(this.#key(numbered), numbered)) this.durable = false;
    if (this.trouble) this.#changed();
    else setTimeout(() => this.flush(), PAINT_MS);
  }

  /**
   * Resolves once everything is acknowledged or an attempt has failed.
   * @param {boolean} probing Asks the server even with nothing to send, to learn if it is there.
   */
  flush(probing = false) {
    if (probing || this.pending.length) this.#sending ??= this.#send();
    return this.#sending ?? Promise.resolve();
  }

  dismiss() {
    this.untold = [];
    this.#changed();
  }

  async #send() {
    clearTimeout(this.#retry);
    try {
      do await this.#sendBatch();
      while (this.pending.length);
    } catch (error) {
      this.trouble = error instanceof Refusal ? error.message : "The server cannot be reached.";
      this.#retry = setTimeout(() => this.#resume(), RETRY_MS);
      this.#changed();
    }
    this.#sending = null;
  }

  async #sendBatch() {
    let length = 0;
    const fits = (/** @type {Numbered} */ edit) =>
      (length += JSON.stringify(edit).length) < BATCH_LENGTH;
    const edits = this.pending.slice(0, BATCH).filter((edit, index) => fits(edit) || index === 0);
    /** @type {{refusals: (string | null)[]}} */
    const { refusals } = await post("edits", { identity: this.identity, edits });
    // Told of a probe that found nothing new, a listener would repeat the request that failed.
    if (!edits.length && !this.trouble) return;
    this.trouble = "";
    this.pending.splice(0, edits.length);
    this.durable ||= !this.pending.length;
    edits.forEach((edit, index) => {
      inBrowser.remove(this.#key(edit));
      const reason = refusals[index];
      const told = [...this.#listeners].map((each) => each.onSettled?.(edit, reason));
      if (reason && !told.includes(true)) this.untold.push({ edit, reason });
    });
    this.#changed();
  }

  async #resume() {
    while (this.#sending) await this.#sending;
    this.#adopt();
    this.flush(!!this.trouble);
  }

  /** Takes on the edits that other tabs, open or closed, have not got rid of. */
  #adopt() {
    const own = this.pending.filter(({ client }) => client === this.client);
    const left = inBrowser
      .keys(this.prefix)
      .filter((key) => !key.startsWith(this.prefix + this.client))
      .flatMap((key) => inBrowser.read(key) ?? []);
    this.pending = [...left, ...own].sort(
      (a, b) => a.client.localeCompare(b.client) || a.number - b.number,
    );
  }

  #changed() {
    for (const listener of this.#listeners) listener.onChange?.();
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
