// The editor: its state, its parts, and the one loop that runs a command and draws the result.

/** @import { Opening, Setup } from "./types.js" */
/** @import { outboxOf } from "./outbox.js" */
import { Adjudicating } from "./adjudicating.js";
import { Annotating } from "./annotating.js";
import { Refusal } from "./api.js";
import { Cursor } from "./cursor.js";
import { Dock } from "./dock.js";
import { h } from "./dom.js";
import { Edits } from "./edits.js";
import { showEnding } from "./ending.js";
import { Finder } from "./finder.js";
import { GraphPane } from "./graph-pane.js";
import { listenForKeys } from "./keys.js";
import { Notices } from "./notices.js";
import { sentenceItem } from "./spans.js";
import { Stream } from "./stream.js";
import { Strip } from "./strip.js";
import { Suggestions } from "./suggestions.js";
import { Toolbar } from "./toolbar.js";
import { Transcript } from "./transcript.js";
import { View } from "./view.js";

const RECENT = 9;

/**
 * @typedef {object} Host What the page lends the editor.
 * @property {HTMLElement} root
 * @property {ReturnType<typeof outboxOf>} outbox
 * @property {AbortSignal} signal Aborts when the editor leaves the page.
 * @property {(stream: string) => void} open
 */

export class Editor {
  /** The least confident items that have not been visited. @type {{position: number, item: string}[]} */
  doubts = [];
  /** The command that is waiting for the server, if any. @type {Promise<void> | null} */
  #waiting = null;

  /** @param {Setup} setup @param {Opening} opening @param {Host} host */
  constructor(setup, opening, { root, outbox, signal, open }) {
    const annotating = setup.task === "annotate";
    this.setup = setup;
    this.root = root;
    this.outbox = outbox;
    this.signal = signal;
    this.open = open;
    this.compact = opening.compact;
    this.stream = new Stream(setup, opening);
    this.view = new View(this.stream);
    if (!annotating && opening.disputes.every(({ item }) => item === "parents"))
      this.view.work = "links";
    this.cursor = new Cursor(this.stream);
    this.edits = new Edits(this, opening);
    this.task = annotating ? new Annotating(this) : new Adjudicating(this, opening.disputes);
    this.suggestions = annotating ? new Suggestions(this) : null;
    this.notices = new Notices();
    this.toolbar = new Toolbar(this);
    this.transcript = new Transcript(this);
    this.strip = new Strip(this);
    this.graph = new GraphPane(this);
    this.finder = new Finder(this);
    this.dock = new Dock(this);
  }

  /** Draws the editor where the person left off, and starts listening. @param {Opening} opening */
  async start({ linked, resume }) {
    const stopped = Number(sessionStorage.getItem(this.#placeKey) ?? NaN);
    const annotating = this.setup.task === "annotate";
    const known = linked ?? (annotating && stopped < this.stream.size ? stopped : null);
    const open = known === null ? this.task.nextOpen(annotating ? resume - 1 : -1) : undefined;
    await this.goTo(known ?? open?.position ?? resume, open?.item);
    const { message, start } = this.setup;
    if (linked !== null && start !== null)
      this.cursor.placeOn(linked, `sentence:${start}-${start + 1}`);
    if (linked === null && message) this.notices.tell("This stream has no such message.");
    if (this.signal.aborted) return;
    const { toolbar, transcript, strip, graph, finder, dock, notices, outbox } = this;
    const side = h("div", { class: "side" }, graph.element, finder.element);
    const reading = h(
      "div",
      { class: "reading" },
      transcript.element,
      strip.element,
      notices.element,
    );
    const panes = h("div", { class: "panes" }, reading, side);
    this.root.replaceChildren(toolbar.element, panes, dock.element);
    this.root.classList.toggle("compact", this.compact);
    this.root.classList.toggle("adjudicating", !annotating);
    this.root.classList.toggle(
      "wordy",
      this.setup.labels.some(({ name }) => name.length > 10),
    );
    outbox.onChange = () => toolbar.drawSaved();
    outbox.onRefused = (edit, reason) => this.edits.refused(edit, reason);
    this.signal.addEventListener("abort", () => (outbox.onRefused = null));
    listenForKeys(this);
    this.draw();
    transcript.focus();
  }

  /** Runs a command, after any that still waits for the server, and draws. @param {() => unknown} command */
  run(command) {
    const result = this.#waiting ? this.#waiting.then(command) : command();
    if (!(result instanceof Promise)) return this.draw();
    const waiting = result
      .catch((error) => {
        if (error instanceof Refusal) this.notices.warn(error.message);
        else this.notices.tell("That needs the server, which did not answer.");
      })
      .then(() => {
        if (this.#waiting === waiting) this.#waiting = null;
        this.draw();
      });
    this.#waiting = waiting;
    this.root.ariaBusy = "true";
  }

  /** @param {number} position @param {string | number} [where] An item or a sentence's index. By default the first unlabelled. */
  async goTo(position, where) {
    const { stream, cursor, view } = this;
    const before = Promise.allSettled(view.walk(position, -1, RECENT).map((at) => stream.load(at)));
    await Promise.all([stream.load(position), before]);
    if (!view.shows(position)) view.alone = null;
    if (!view.shows(position)) view.choose({ hideNotices: false });
    if (typeof where === "string") cursor.placeOn(position, where);
    else {
      cursor.place(position);
      const open = cursor.sentences.findIndex(
        (span) => !cursor.message.decided[sentenceItem(span)],
      );
      cursor.place(position, where ?? Math.max(0, open));
    }
    sessionStorage.setItem(this.#placeKey, String(position));
    this.transcript.reveal();
  }

  /** @returns {Promise<void>} */
  goToOpen() {
    const open = this.task.nextOpen(this.cursor.position);
    return open ? this.goTo(open.position, open.item) : showEnding(this);
  }

  /** The messages that the keys 1 to 9 stand for. */
  recent() {
    return this.stream.loaded(this.view.walk(this.cursor.position, -1, RECENT));
  }

  draw() {
    if (this.signal.aborted || !this.transcript.element.isConnected) return;
    const { root, cursor, view, suggestions } = this;
    root.ariaBusy = String(this.#waiting !== null);
    root.dataset.work = view.work;
    root.dataset.message = cursor.message.id;
    root.dataset.ready = String(suggestions?.arrived ?? true);
    for (const part of [this.toolbar, this.dock, this.transcript, this.strip, this.graph])
      part.draw();
    suggestions?.fill();
  }

  get #placeKey() {
    return `threadwise.editor.place.${this.setup.identity}.${this.setup.task}.${this.setup.stream}`;
  }
}
