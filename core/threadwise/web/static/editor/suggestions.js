// Fetches suggestions ahead of the cursor, and renews them without changing any that is being read.

/** @import { Editor } from "./editor.js" */
/** @import { Suggestion } from "./types.js" */

import { LONG_PATIENCE_MS, Refusal } from "./api.js";
import { LINKS } from "./items.js";

const BLOCK = 50;
/** The first request at a new place is for this many, so that the cursor's come soon. */
const FIRST = 8;
const AHEAD = 100;
const RENEWED = 40;
/** The current message and the next keep their suggestions: a key may be on its way to them. */
const HELD = 2;
const PAUSE_MS = 300;
const RETRY_MS = 2000;

export class Suggestions {
  /** The positions that are up to date, and those that have had any answer. @type {Set<number>} */
  #fresh = new Set();
  /** @type {Set<number>} */
  #answered = new Set();
  /** The start of a stretch whose links a correction has put in doubt. @type {number | null} */
  #doubted = null;
  #model = "";
  /** Only what is worked on is fetched. @type {string[]} */
  #work = [];
  #busy = false;
  #timer = 0;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** Whether the current message's suggestion, if it gets one, has come. */
  get arrived() {
    return this.#covers() && this.#answered.has(this.editor.cursor.position);
  }

  /** Renews the links after a position, once the typing pauses. @param {number} position */
  doubt(position) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#doubted = position;
      this.fill();
    }, PAUSE_MS);
  }

  /** Asks again for a message whose sentences are no longer the same. @param {number} position */
  recut(position) {
    this.#fresh.delete(position);
    this.#answered.delete(position);
  }

  /** Notes which models are active. @param {string} model */
  madeBy(model) {
    if (model !== this.#model) this.#fresh.clear();
    this.#model = model;
  }

  /** Fetches what is missing, one request at a time so that saving always finds a connection. */
  async fill(position = this.editor.cursor.position) {
    const { stream, view, notices, outbox, signal } = this.editor;
    if (this.#busy || signal.aborted || outbox.trouble || stream.deleted) return;
    if (!this.#covers())
      [this.#fresh, this.#answered, this.#work] = [new Set(), new Set(), view.work];
    const [missing, doubted] = [this.#missing(position), this.#doubted];
    if (!missing && doubted === null) return;
    this.#busy = true;
    try {
      await outbox.flush();
      if (missing && (doubted === null || !this.#answered.has(position))) {
        await this.#fetch(missing[0], missing[1], this.#work);
        for (let at = missing[0]; at < missing[1]; at++) {
          this.#fresh.add(at);
          this.#answered.add(at);
        }
      } else if (doubted !== null) {
        this.#doubted = null;
        await this.#fetch(doubted, doubted + RENEWED, [
          LINKS,
          ...view.schemesOn("link").map(({ id }) => id),
        ]);
      }
    } catch (error) {
      if (error instanceof Refusal && !stream.deleted) notices.warn(error.message);
      else if (!this.arrived) notices.tell("Suggestions cannot be fetched just now.");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#busy = false;
    this.editor.draw();
  }

  #covers() {
    return this.editor.view.work.every((task) => this.#work.includes(task));
  }

  /** The stretch to ask for next: at the cursor, on screen, then ahead. @param {number} position */
  #missing(position) {
    const { transcript, stream } = this.editor;
    if (!this.#answered.has(position)) return [position, position + FIRST];
    const ahead = Array.from({ length: AHEAD }, (_, distance) => position + distance);
    const wanted = [...ahead.slice(0, FIRST), ...transcript.positions, ...ahead];
    const start = wanted.find((at) => at < stream.size && !this.#fresh.has(at));
    if (start === undefined) return null;
    let stop = start + 1;
    while (stop < start + BLOCK && !this.#fresh.has(stop)) stop++;
    return [start, stop];
  }

  /** @param {number} start @param {number} stop @param {string[]} tasks */
  async #fetch(start, stop, tasks) {
    const { stream, cursor, view } = this.editor;
    const query = { start, stop, work: JSON.stringify(tasks) };
    /** @type {{model: string, suggestions: Suggestion[]}} */
    const { model, suggestions } = await stream.ask("suggestions", query, LONG_PATIENCE_MS);
    this.madeBy(model);
    const work = this.#work.join();
    const held = [cursor.position, ...view.walk(cursor.position, 1, HELD - 1)];
    for (const suggestion of suggestions) {
      const old = stream.suggestions.get(suggestion.position);
      const holds = old && held.includes(old.position);
      // What is held gains what the person has asked for, but nothing from a model that took over.
      if (holds && old.model !== model && old.work === work && this.#answered.has(old.position))
        continue;
      const [under, over] = holds ? [suggestion, old] : [old, suggestion];
      stream.suggestions.set(suggestion.position, {
        ...over,
        answers: { ...under?.answers, ...over.answers },
        confidence: { ...under?.confidence, ...over.confidence },
        model,
        work,
      });
    }
  }
}
