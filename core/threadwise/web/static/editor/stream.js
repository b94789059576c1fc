// The part of a stream that the browser holds, loaded a chunk at a time.

/** @import { Change, Coded, Message, Opening, Quote, Scheme, Setup, Shown, Standing, Suggestion } from "./types.js" */
/** @import { Span } from "./spans.js" */
/** @import { outboxOf } from "./outbox.js" */
import { get } from "./api.js";
import {
  codesOf,
  isPhrase,
  linkItem,
  LINKS,
  messageItem,
  sentenceItem,
  spanOf,
  taskOf,
} from "./items.js";
import { overlap, sentencesOf } from "./spans.js";

export const CHUNK = 100;

/** The bits of a message, and of one task on it. standing.py says the same. */
export const Status = { NOTICE: 1, FLAGGED: 2 };
export const Work = { ASKED: 1, DONE: 2 };

export class Stream {
  /** @type {Map<number, Message>} */
  messages = new Map();
  /** @type {Map<number, Suggestion>} */
  suggestions = new Map();
  /** The first words of messages, also of parents in chunks that are not loaded. @type {Map<number, Quote>} */
  quotes = new Map();
  /** @type {Map<number, Promise<void>>} */
  #chunks = new Map();

  deleted = false;

  /** @param {Setup} setup @param {Opening} opening @param {ReturnType<typeof outboxOf>} outbox */
  constructor(setup, { overview, work, wanted, unassigned, order, schemes, quotes }, outbox) {
    for (const quote of quotes) this.quotes.set(quote.position, quote);
    this.setup = setup;
    this.annotating = setup.task === "annotate";
    this.outbox = outbox;
    this.about = {
      stream: setup.stream,
      task: setup.task,
      identity: setup.identity,
      unassigned,
      order,
    };
    this.overview = overview;
    this.work = work;
    this.wanted = wanted;
    this.size = overview.length;
    this.schemes = new Map(schemes.map((scheme) => [scheme.id, scheme]));
    this.tasks = [LINKS, ...this.schemes.keys()];
  }

  /** Asks a route about this stream. @param {string} route @param {Record<string, any>} query @param {number} [patience] */
  async ask(route, query, patience) {
    const { about, outbox } = this;
    if (outbox.trouble) throw new Error(outbox.trouble);
    const answer = await get(route, { ...about, ...query }, patience).catch((error) => {
      this.deleted ||= error.status === 404;
      outbox.flush(true);
      throw error;
    });
    for (const quote of answer.quotes ?? []) this.quotes.set(quote.position, quote);
    return answer;
  }

  /** Loads the chunk that holds a position, once. @param {number} position */
  load(position) {
    const start = position - (position % CHUNK);
    const loading =
      this.#chunks.get(start) ??
      this.ask("messages", { start, stop: start + CHUNK }).then(
        ({ messages }) => messages.forEach((/** @type {Message} */ each) => this.keep(each)),
        (error) => {
          this.#chunks.delete(start);
          throw error;
        },
      );
    this.#chunks.set(start, loading);
    return loading;
  }

  /**
   * Takes the server's count of the work, which others' mends can reopen.
   * @param {Standing} standing @returns {number[]} The loaded messages that it shows to be outdated.
   */
  recount({ work, wanted }) {
    const tasks = this.tasks.filter((task) => task in work);
    const differs = (/** @type {number} */ at) =>
      tasks.some((task) => work[task][at] !== this.work[task][at]);
    const outdated = [...this.messages.keys()].filter(differs);
    for (const task of tasks) work[task].forEach((bits, at) => (this.work[task][at] = bits));
    this.wanted = wanted;
    return outdated;
  }

  /** Hides what work that has since become blind must not see. Says whether there was any. @param {number[][]} parts */
  blind(parts) {
    const covered = (/** @type {number} */ at) =>
      parts.some(([start, stop]) => start <= at && at < stop);
    for (const at of [...this.suggestions.keys()].filter(covered)) this.suggestions.delete(at);
    const sighted = [...this.messages.values()].filter((x) => !x.blind && covered(x.position));
    for (const message of sighted) this.keep({ ...message, given: {}, blind: true });
    return sighted.length > 0;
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
   * @returns {Shown}
   */
  inPlay(position, item) {
    const message = this.messages.get(position);
    if (message?.decided[item]) return { answer: message.decided[item], source: "decided" };
    if (message?.given[item]) return { answer: message.given[item], source: "given" };
    const suggestion = this.suggestions.get(position);
    const [answer, confidence] = [suggestion?.answers[item], suggestion?.confidence[item]];
    return answer ? { answer, source: "suggested", confidence } : { answer: null, source: "open" };
  }

  /** @param {number} position @returns {number[]} */
  parents(position) {
    return this.inPlay(position, "parents").answer ?? [];
  }

  /** Every message that is loaded, linked to or offered has one. @param {number} position */
  quote(position) {
    return /** @type {Quote} */ (this.quotes.get(position));
  }

  /** The answer on screen for an item of a scheme. @param {number} position @param {string} item @returns {Coded} */
  coded(position, item) {
    const [shown, scheme] = [this.inPlay(position, item), this.schemeOf(item)];
    return { ...shown, item, scheme, codes: codesOf(scheme, shown.answer) };
  }

  /** @param {string} item */
  schemeOf(item) {
    return /** @type {Scheme} */ (this.schemes.get(taskOf(item)));
  }

  /** What a task has to decide in a loaded message. @param {number} position @param {string} task @param {Span[]} sentences */
  items(position, task, sentences = sentencesOf(this.at(position))) {
    const unit = this.schemes.get(task)?.unit;
    if (unit === "sentence") return sentences.map((span) => sentenceItem(task, span));
    const own = unit ? this.wholeItems(position, task) : [];
    // An imported file may give a person's types for links that they never drew.
    const typed = own.length > 0 && own.every((item) => this.at(position).decided[item]);
    return unit === "message" || typed ? own : ["parents", ...own];
  }

  /** A scheme's items on a message or on its links. A notice has none. @param {number} position @param {string} task */
  wholeItems(position, task) {
    if (this.is(position, Status.NOTICE)) return [];
    if (this.schemes.get(task)?.unit === "message") return [messageItem(task)];
    return this.parents(position).map((at) => linkItem(task, at));
  }

  /** The phrases on screen: the person's own, and the given ones that those leave uncovered. @param {number} position */
  phrases(position) {
    const { decided, given } = this.at(position);
    const [own, others] = [decided, given].map((answers) =>
      Object.keys(answers)
        .filter(isPhrase)
        .map((item) => ({ item, .../** @type {Span} */ (spanOf(item)) })),
    );
    return [...own, ...others.filter((other) => !own.some((each) => overlap(each, other)))];
  }

  /** @param {Change[]} changes Of one message. */
  apply(changes) {
    const message = this.at(changes[0].position);
    const decided = { ...message.decided };
    for (const { item, after } of changes) {
      if (after === null) delete decided[item];
      else decided[item] = after;
    }
    this.keep({ ...message, decided });
  }

  /** Messages are replaced, never changed, so that views can tell by identity. @param {Message} message */
  keep(message) {
    const { position, decided, flags } = message;
    this.messages.set(position, message);
    this.overview[position] =
      (this.overview[position] & Status.NOTICE) | (decided.flag || flags ? Status.FLAGGED : 0);
    for (const task of this.tasks) {
      if (!this.work[task][position]) continue;
      const done = this.items(position, task).every((item) => decided[item]);
      this.work[task][position] = Work.ASKED | (done ? Work.DONE : 0);
    }
  }
}
