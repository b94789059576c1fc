// The part of a stream that the browser holds, loaded a chunk at a time.

/** @import { Change, Message, Opening, Quote, Setup, Source, Suggestion } from "./types.js" */
import { get, Refusal } from "./api.js";
import { isPhrase, sentenceItem, sentencesOf } from "./spans.js";

export const CHUNK = 100;

/** The bits of the overview; `Status` in document.py says the same. */
export const Status = { ASSIGNED: 1, NOTICE: 2, WORDS: 4, LINKED: 8, LABELLED: 16, FLAGGED: 32 };

export class Stream {
  /** @type {Map<number, Message>} */
  messages = new Map();
  /** @type {Map<number, Suggestion>} */
  suggestions = new Map();
  /** The first words of messages, also of parents in chunks that are not loaded. @type {Map<number, Quote>} */
  quotes = new Map();
  /** @type {Map<number, Promise<void>>} */
  #chunks = new Map();

  /** Set once the server's stream is longer than this one, whose positions may then be wrong. */
  outgrown = false;

  /** @param {Setup} setup @param {Opening} opening */
  constructor(setup, { overview, quotes }) {
    for (const quote of quotes) this.quotes.set(quote.position, quote);
    this.setup = setup;
    this.overview = overview;
    this.size = overview.length;
  }

  /** Asks a route about this stream. @param {string} route @param {Record<string, any>} query */
  async ask(route, query) {
    const answer = await get(route, { stream: this.setup.stream, task: this.setup.task, ...query });
    this.outgrown ||= (answer.size ?? this.size) !== this.size;
    if (this.outgrown) throw new Refusal("Messages were added to this stream. Reload the page.");
    for (const quote of answer.quotes ?? []) this.quotes.set(quote.position, quote);
    return answer;
  }

  /** Loads the chunk that holds a position, once. @param {number} position */
  load(position) {
    const start = position - (position % CHUNK);
    const loading =
      this.#chunks.get(start) ??
      this.fetch(start, start + CHUNK).catch((error) => {
        this.#chunks.delete(start);
        throw error;
      });
    this.#chunks.set(start, loading);
    return loading;
  }

  /** Takes messages as the server has them. @param {number} start @param {number} stop */
  async fetch(start, stop) {
    for (const message of (await this.ask("messages", { start, stop })).messages) {
      this.#keep(message);
    }
  }

  /** The positions before the first that is not loaded. @param {number[]} positions */
  loaded(positions) {
    const missing = positions.findIndex((position) => !this.messages.has(position));
    return missing < 0 ? positions : positions.slice(0, missing);
  }

  /** A message that is known to be loaded. @param {number} position */
  at(position) {
    return /** @type {Message} */ (this.messages.get(position));
  }

  /** @param {number} position @param {number} bit */
  is(position, bit) {
    return (this.overview[position] & bit) !== 0;
  }

  /**
   * The answer on screen: a decision, else what was given, else the suggestion.
   * @param {number} position @param {string} item
   * @returns {{answer: any, source: Source}}
   */
  inPlay(position, item) {
    const message = this.messages.get(position);
    if (message?.decided[item]) return { answer: message.decided[item], source: "decided" };
    if (message?.given[item]) return { answer: message.given[item], source: "given" };
    const answer = this.suggestions.get(position)?.answers[item];
    return answer ? { answer, source: "suggested" } : { answer: null, source: "open" };
  }

  /** @param {number} position @returns {number[]} */
  parents(position) {
    return this.inPlay(position, "parents").answer ?? [];
  }

  /** Every message that is loaded, linked to or offered has one. @param {number} position */
  quote(position) {
    return /** @type {Quote} */ (this.quotes.get(position));
  }

  /** How the project's label set shows a label. @param {string} stored */
  label(stored) {
    const { labels, aliases } = this.setup;
    const name = Object.hasOwn(aliases, stored) ? aliases[stored] : stored;
    const foreign = { name, key: "", collapses_to: "IGNORE", meaning: "" };
    return labels.find((label) => label.name === name) ?? foreign;
  }

  /** The phrase items on screen: the person's own, if they have any. @param {number} position */
  phrases(position) {
    const { decided, given } = this.at(position);
    const [own, others] = [decided, given].map((each) => Object.keys(each).filter(isPhrase));
    return own.length ? own : others;
  }

  /** @param {Change} change */
  apply({ position, item, after }) {
    const message = this.at(position);
    const decided = { ...message.decided, [item]: after };
    if (after === null) delete decided[item];
    this.#keep({ ...message, decided });
  }

  /** Messages are replaced, never changed, so that views can tell by identity. @param {Message} message */
  #keep(message) {
    const { position, decided } = message;
    const sentences = sentencesOf(message);
    this.messages.set(position, message);
    this.overview[position] =
      (this.overview[position] & (Status.ASSIGNED | Status.NOTICE)) |
      (sentences.length ? Status.WORDS : 0) |
      (decided.parents ? Status.LINKED : 0) |
      (sentences.every((span) => decided[sentenceItem(span)]) ? Status.LABELLED : 0) |
      (decided.flag ? Status.FLAGGED : 0);
  }
}
