// Feeds the reply graph the messages around the cursor.

/** @import { Editor } from "./editor.js" */
import { createGraphView } from "../graph/view.js";
import { link } from "./deciding.js";
import { h } from "./dom.js";
import { sentenceItem, sentencesOf, slice } from "./spans.js";
import { Status } from "./stream.js";

const BEFORE = 40;
const AFTER = 25;

export class GraphPane {
  element = h("div", { class: "graph" });
  /** Parents to draw for the current message in place of those in play. @type {number[] | null} */
  preview = null;
  /** @type {ReturnType<typeof createGraphView> | undefined} */
  #view;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    editor.signal.addEventListener("abort", () => this.#view?.destroy());
  }

  draw() {
    const { editor } = this;
    const { stream, cursor, view } = editor;
    this.#view ??= createGraphView(this.element, {
      onSelect: (position) => editor.run(() => editor.goTo(position)),
      onLink: (position) => editor.run(() => link(editor, position, false)),
    });
    const near = [
      ...view.walk(cursor.position, -1, BEFORE),
      ...view.walk(cursor.position, 1, AFTER),
    ];
    const parents = this.preview ?? stream.parents(cursor.position);
    const loaded = near.filter((position) => stream.messages.has(position));
    const positions = [...new Set([cursor.position, ...parents, ...loaded])].sort((a, b) => a - b);
    this.#view.show({ cursor: cursor.position, messages: positions.map((at) => this.#node(at)) });
  }

  /** @param {number} position */
  #node(position) {
    const { stream, cursor } = this.editor;
    const { author, text } = stream.quote(position);
    const { answer, source } = stream.inPlay(position, "parents");
    const previewed = position === cursor.position ? this.preview : null;
    const [problem, resolution] = ["PROBLEM", "RESOLUTION"].map((kind) =>
      this.#first(position, kind),
    );
    return {
      position,
      author,
      text,
      parents: previewed ?? answer,
      decided: !previewed && source !== "suggested",
      problem: problem?.text,
      resolution: resolution?.text,
      guessed: [
        ...(problem?.guessed ? ["problem"] : []),
        ...(resolution?.guessed ? ["resolution"] : []),
      ],
      notice: stream.is(position, Status.NOTICE),
    };
  }

  /** The first sentence of a kind, decided ones before suggested. @param {number} position @param {string} kind */
  #first(position, kind) {
    const { stream } = this.editor;
    const message = stream.messages.get(position);
    if (!message) return undefined;
    const found = sentencesOf(message).flatMap((span) => {
      const { answer, source } = stream.inPlay(position, sentenceItem(span));
      if (!answer || stream.label(answer).collapses_to !== kind) return [];
      return { text: slice(message, span.start, span.end), guessed: source === "suggested" };
    });
    return found.find(({ guessed }) => !guessed) ?? found.at(0);
  }
}
