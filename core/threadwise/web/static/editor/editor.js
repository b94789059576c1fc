// The editor: its state, its parts, and the one loop that runs a command and draws the result.

/** @import { Opening, Setup } from "./types.js" */
/** @import { outboxOf } from "./outbox.js" */
import { Adjudicating } from "./adjudicating.js";
import { Annotating } from "./annotating.js";
import { Refusal } from "./api.js";
import { Cursor } from "./cursor.js";
import { Dock } from "./dock.js";
import { counted, h } from "./dom.js";
import { Edits } from "./edits.js";
import { showEnding } from "./ending.js";
import { Finder } from "./finder.js";
import { GraphPane } from "./graph-pane.js";
import { BUILT_IN, isSentence, taskOf } from "./items.js";
import { listenForKeys } from "./keys.js";
import { Notices } from "./notices.js";
import { inTab } from "./storage.js";
import { Stream } from "./stream.js";
import { Strip } from "./strip.js";
import { Suggestions } from "./suggestions.js";
import { Toolbar } from "./toolbar.js";
import { Transcript } from "./transcript.js";
import { View } from "./view.js";

const RECENT = 9;
const PULSE_MS = 15_000;

/**
 * @typedef {object} Host What the page lends the editor.
 * @property {HTMLElement} root
 * @property {ReturnType<typeof outboxOf>} outbox
 * @property {AbortSignal} signal Aborts when the editor leaves the page.
 * @property {(stream: string) => void} open
 * @property {() => void} reopen Starts afresh, at the same place.
 */

export class Editor {
  /** The least confident items that have not been visited. @type {{position: number, item: string}[]} */
  doubts = [];
  /** Whether a command waits for messages that are not loaded. */
  waiting = false;
  /** The commands behind it. @type {(() => unknown)[]} */
  #queue = [];
  #commands = 0;
  /** @type {string[]} */
  #drawnWork = [];

  /** @param {Setup} setup @param {Opening} opening @param {Host} host */
  constructor(setup, opening, { root, outbox, signal, open, reopen }) {
    const annotating = setup.task === "annotate";
    this.setup = setup;
    this.root = root;
    this.outbox = outbox;
    this.signal = signal;
    this.open = open;
    this.reopen = reopen;
    this.guidelines = opening.guidelines;
    this.codebook = opening.codebook;
    this.compact = opening.compact;
    this.stream = new Stream(setup, opening, outbox);
    this.view = new View(this.stream);
    this.cursor = new Cursor(this.stream, this.view);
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
    const stopped = inTab.read(this.#placeKey) ?? NaN;
    const annotating = this.setup.task === "annotate";
    const known = linked ?? (annotating && stopped < this.stream.size ? stopped : null);
    const open = known === null ? this.task.nextOpen(annotating ? resume - 1 : -1) : undefined;
    const position = known ?? open?.position ?? resume;
    this.suggestions?.fill(position);
    await this.goTo(position, open?.item);
    if (linked !== null) this.#followLink(linked);
    else if (this.setup.message) this.notices.tell("This stream has no such message.");
    if (this.signal.aborted) return;
    const { toolbar, transcript, strip, graph, finder, dock, notices } = this;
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
    this.#listen();
    this.draw();
    transcript.focus();
  }

  /** Runs a command, after any that still waits for messages, and draws. @param {() => unknown} command */
  run(command) {
    if (this.stream.deleted) return this.draw();
    if (this.waiting) return void this.#queue.push(command);
    this.#commands++;
    const result = command();
    if (!(result instanceof Promise)) return this.draw();
    this.waiting = true;
    // Most commands have what they need, and are done before this.
    setTimeout(() => this.waiting && this.draw());
    result
      .catch((error) => this.#failed(error))
      .then(() => {
        this.waiting = false;
        if (this.#queue.length) this.#catchUp();
        else this.draw();
      });
  }

  /** Whether the keys are the finder's or a dialog's. */
  get typing() {
    return this.finder.isOpen || !!this.root.querySelector("dialog[open]");
  }

  /**
   * Asks the server without holding up the keys, and acts unless one has been pressed since.
   * @template T @param {() => Promise<T>} ask @param {(answer: T) => unknown} act
   */
  async whenAnswered(ask, act) {
    const commands = this.#commands;
    try {
      await this.outbox.flush();
      const answer = await ask();
      if (commands === this.#commands && !this.signal.aborted) this.run(() => act(answer));
    } catch (error) {
      if (commands === this.#commands) this.#failed(error);
    }
  }

  /** @param {number} position @param {string | number} [where] An item or a sentence's index. By default the first open. */
  async goTo(position, where) {
    const { stream, cursor, view } = this;
    const before = Promise.allSettled(view.walk(position, -1, RECENT).map((at) => stream.load(at)));
    await Promise.all([stream.load(position), before]);
    if (!view.shows(position)) view.alone = null;
    if (!view.shows(position)) view.choose({ hideNotices: false });
    if (typeof where === "string") cursor.placeOn(position, where);
    else {
      cursor.place(position, where);
      const open = where === undefined && this.task.firstOpen();
      if (open && (isSentence(open) || !view.sentences || "take" in this.task))
        cursor.placeOn(position, open);
    }
    inTab.write(this.#placeKey, position);
    this.transcript.reveal();
  }

  /** @returns {Promise<void> | void} */
  goToOpen() {
    const open = this.task.nextOpen(this.cursor.position);
    return open ? this.goTo(open.position, open.item) : showEnding(this);
  }

  /** Keys that changed under someone's fingers would give the wrong codes, so the person chooses when. */
  offerCodebook() {
    this.notices.warn(
      "The codebook has changed. What you decide with this one still counts.",
      h("button", { class: "remedy", onclick: this.reopen }, "Use the new one"),
    );
  }

  /** The messages that the keys 1 to 9 stand for. */
  recent() {
    return this.stream.loaded(this.view.walk(this.cursor.position, -1, RECENT));
  }

  draw() {
    if (this.signal.aborted || !this.transcript.element.isConnected) return;
    const { root, stream, cursor, view, suggestions } = this;
    if (stream.deleted)
      this.notices.warn("This stream has been deleted, so nothing more can be decided in it.");
    if (this.#drawnWork !== view.work) this.#drawWork();
    // The transcript measures the page, which is cheapest before anything else has changed.
    for (const part of [this.transcript, this.strip, this.toolbar, this.dock, this.graph])
      part.draw();
    root.ariaBusy = String(this.waiting);
    root.dataset.message = cursor.message.id;
    root.dataset.ready = String(suggestions?.arrived ?? true);
    suggestions?.fill();
  }

  #drawWork() {
    const { root, stream, view } = this;
    const onSentences = view.schemesOn("sentence");
    const names = onSentences.flatMap(({ codes }) => codes.map(({ name }) => name));
    this.#drawnWork = view.work;
    root.dataset.work = view.work.length === stream.tasks.length ? "both" : view.work.join();
    root.style.setProperty("--tags", String(onSentences.length));
    root.classList.toggle("with-links", view.links);
    root.classList.toggle("with-sentences", view.sentences);
    root.classList.toggle("with-codes", view.schemes.length > onSentences.length);
    root.classList.toggle(
      "own-schemes",
      view.schemes.some(({ id }) => id !== BUILT_IN),
    );
    root.classList.toggle(
      "wordy",
      names.some(({ length }) => length > 10),
    );
    this.dock.draw(); // Its height decides the transcript's.
  }

  /** Selects the sentence, and gives the turn to the task, that the address names. @param {number} position */
  #followLink(position) {
    const { cursor, task, setup } = this;
    if (setup.start !== null) cursor.place(position, cursor.sentenceAt(position, setup.start));
    const named = cursor.targets.find(({ items }) => taskOf(items[0]) === setup.scheme)?.items[0];
    const item = setup.start === null && "take" in task ? task.firstOpen(setup.scheme) : named;
    if (item) cursor.placeOn(position, item);
  }

  #listen() {
    const { outbox, edits, signal } = this;
    let troubled = false;
    const onChange = () => {
      edits.renew();
      if (troubled && !outbox.trouble) this.draw();
      else this.toolbar.drawSaved();
      troubled = !!outbox.trouble;
    };
    outbox.listen({ onChange, onSettled: (edit, refusal) => edits.settled(edit, refusal) }, signal);
    listenForKeys(this);
    const pulse = setInterval(() => document.hidden || this.#takePulse(), PULSE_MS);
    signal.addEventListener("abort", () => clearInterval(pulse));
    addEventListener("focus", () => this.#takePulse(), { signal });
    addEventListener("beforeunload", (event) => this.#queue.length && event.preventDefault(), {
      signal,
    });
  }

  /** Learns of a new model, a new codebook, blind work or the stream's deletion. */
  async #takePulse() {
    const { stream, suggestions, notices } = this;
    const pulse = await stream.ask("pulse", {}).catch(() => null);
    if (pulse) {
      suggestions?.madeBy(pulse.model);
      if (pulse.codebook !== this.codebook) this.offerCodebook();
      if (stream.annotating && stream.blind(pulse.blind))
        notices.warn("You have been given blind work here, so its suggestions are now hidden.");
    }
    this.draw();
  }

  /** Runs the commands that waited. Those behind one that opens a field were typed for that field. */
  #catchUp() {
    while (this.#queue.length && !this.waiting) {
      this.run(/** @type {() => unknown} */ (this.#queue.shift()));
      if (this.typing) this.#dropKeys();
    }
  }

  /** The keys behind a command were meant for the place where it would have led. @param {unknown} error */
  #failed(error) {
    if (error instanceof Refusal) this.notices.warn(error.message);
    else this.notices.tell("That needs the server, which did not answer.");
    this.#dropKeys();
  }

  #dropKeys() {
    const dropped = this.#queue.splice(0).length;
    if (dropped)
      this.notices.warn(
        `Not applied: ${counted(dropped, "key")} pressed while waiting for the server.`,
      );
    this.draw();
  }

  get #placeKey() {
    return `threadwise.editor.place.${this.setup.identity}.${this.setup.task}.${this.setup.stream}`;
  }
}
