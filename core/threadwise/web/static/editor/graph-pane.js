// Feeds the reply graph the messages around the cursor.

/** @import { Editor } from "./editor.js" */
/** @import { Coded } from "./types.js" */
import { createGraphView } from "../graph/view.js";
import { link } from "./deciding.js";
import { h } from "./dom.js";
import { BUILT_IN, linkItem, spanOf } from "./items.js";
import { slice } from "./spans.js";
import { Status } from "./stream.js";

const BEFORE = 40;
const AFTER = 25;

export class GraphPane {
  element = h("div", { class: "graph" });
  /** Parents to draw for the current message in place of those in play. @type {number[] | null} */
  preview = null;
  /** @type {ReturnType<typeof createGraphView> | undefined} */
  #view;
  /** @type {Map<number, {inputs: unknown[], node: ReturnType<typeof describe>}>} */
  #nodes = new Map();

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
    const { stream, cursor, view } = this.editor;
    const inputs = [stream.messages.get(position), stream.suggestions.get(position), view.work];
    const old = this.#nodes.get(position);
    const node = old?.inputs.every((each, index) => each === inputs[index])
      ? old.node
      : describe(this.editor, position);
    this.#nodes.set(position, { inputs, node });
    const previewed = position === cursor.position && this.preview;
    return previewed ? { ...node, parents: previewed, decided: false } : node;
  }
}

/** @param {Editor} editor @param {number} position */
function describe({ stream, view }, position) {
  const { author, text } = stream.quote(position);
  const { answer: parents, source } = stream.inPlay(position, "parents");
  const message = stream.messages.get(position);
  const coded = (/** @type {string[]} */ items) =>
    items.map((item) => stream.coded(position, item));
  const inMessage = (/** @type {string} */ task) =>
    message ? coded(stream.items(position, task)) : [];
  const onLink = (/** @type {number} */ parent) =>
    marksOf(coded(view.schemesOn("link").map(({ id }) => linkItem(id, parent))));
  const labels = stream.schemes.has(BUILT_IN) ? inMessage(BUILT_IN) : [];
  const [problem, resolution] = ["PROBLEM", "RESOLUTION"].map((kind) => {
    const found = labels.filter(({ codes }) => codes[0]?.kind === kind);
    const span = spanOf((found.find(isSure) ?? found.at(0))?.item ?? "");
    return message && span ? slice(message, span.start, span.end) : undefined;
  });
  const schemes = [...view.schemesOn("message"), ...view.schemesOn("sentence")];
  return {
    position,
    author,
    text,
    parents,
    decided: source !== "suggested",
    problem,
    resolution,
    codes: marksOf(schemes.flatMap(({ id }) => (id === BUILT_IN ? labels : inMessage(id)))),
    linkCodes: Object.fromEntries(stream.parents(position).map((at) => [at, onLink(at)])),
    notice: stream.is(position, Status.NOTICE),
  };
}

/** @param {Coded} coded */
const isSure = ({ source }) => source !== "suggested";

/** Each code once. It is a guess if it is nowhere more than suggested. @param {Coded[]} answers */
function marksOf(answers) {
  const sure = new Set(answers.filter(isSure).flatMap(({ codes }) => codes));
  return [...new Set(answers.flatMap(({ codes }) => codes))]
    .filter(({ id }) => id !== "IGNORE")
    .map((code) => ({ name: code.name, colour: code.colour, guessed: !sure.has(code) }));
}
