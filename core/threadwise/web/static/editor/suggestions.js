// Fetches suggestions ahead of the cursor, and renews them without changing any that is being read.

/** @import { Editor } from "./editor.js" */
/** @import { Suggestion } from "./types.js" */

import { Refusal } from "./api.js";

const BLOCK = 50;
const AHEAD = 100;
const RENEWED = 40;
/** The current message and the next keep their suggestions: a key may be on its way to them. */
const HELD = 2;
const PAUSE_MS = 300;
const RETRY_MS = 2000;
const MODEL_CHECK_MS = 30_000;

export class Suggestions {
  /** The starts of the blocks that are up to date. @type {Set<number>} */
  #fresh = new Set();
  /** The start of a stretch whose links a correction has put in doubt. @type {number | null} */
  #doubted = null;
  #model = "";
  /** Labels cost more than links, so they are fetched only while they are worked on. */
  #labelled = false;
  #busy = false;
  #timer = 0;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const check = setInterval(
      () => document.hidden || this.doubt(editor.cursor.position),
      MODEL_CHECK_MS,
    );
    editor.signal.addEventListener("abort", () => clearInterval(check));
  }

  /** Whether the current message's suggestion, if it gets one, has come. */
  get arrived() {
    const { cursor, view } = this.editor;
    if (view.sentences && !this.#labelled) return false;
    return this.#fresh.has(blockOf(cursor.position));
  }

  /** Renews the links after a position, once the typing pauses. @param {number} position */
  doubt(position) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#doubted = position;
      this.fill();
    }, PAUSE_MS);
  }

  /** Drops a message's suggestion, whose sentences are no longer the same. @param {number} position */
  forget(position) {
    this.editor.stream.suggestions.delete(position);
    this.#fresh.delete(blockOf(position));
  }

  /** Fetches what is missing, one request at a time so that saving always finds a connection. */
  async fill() {
    if (this.#busy || this.editor.signal.aborted) return;
    const { view, notices, outbox } = this.editor;
    if (view.sentences && !this.#labelled) this.#fresh.clear();
    this.#labelled = view.sentences;
    const block = this.#wanted().find((start) => !this.#fresh.has(start));
    const doubted = this.#doubted;
    if (block === undefined && doubted === null) return;
    this.#busy = true;
    try {
      if (block !== undefined) {
        await this.#fetch(block, block + BLOCK, view.sentences ? "both" : "links");
        this.#fresh.add(block);
      } else if (doubted !== null) {
        this.#doubted = null;
        await outbox.flush();
        await this.#fetch(doubted, doubted + RENEWED, "links");
      }
    } catch (error) {
      if (error instanceof Refusal) notices.warn(error.message);
      else if (!this.arrived) notices.tell("Suggestions cannot be fetched just now.");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#busy = false;
    this.editor.draw();
  }

  #wanted() {
    const { cursor, transcript, stream } = this.editor;
    const ahead = [0, BLOCK, AHEAD].map((distance) => cursor.position + distance);
    const positions = [cursor.position, ...transcript.positions, ...ahead];
    return positions.filter((position) => position < stream.size).map(blockOf);
  }

  /** @param {number} start @param {number} stop @param {string} work */
  async #fetch(start, stop, work) {
    const { stream, cursor } = this.editor;
    /** @type {{model: string, suggestions: Suggestion[]}} */
    const { model, suggestions } = await stream.ask("suggestions", { start, stop, work });
    if (model !== this.#model) this.#fresh.clear();
    this.#model = model;
    const held = this.editor.view.walk(cursor.position - 1, 1, HELD);
    for (const suggestion of suggestions) {
      const old = stream.suggestions.get(suggestion.position);
      const [under, over] =
        old && held.includes(old.position) ? [suggestion, old] : [old, suggestion];
      stream.suggestions.set(suggestion.position, {
        ...over,
        answers: { ...under?.answers, ...over.answers },
        confidence: { ...under?.confidence, ...over.confidence },
      });
    }
  }
}

/** @param {number} position */
const blockOf = (position) => position - (position % BLOCK);
