// One message of the transcript. Its header and its text are rebuilt only when they change.

/** @import { Editor } from "./editor.js" */
import { chip, codeChip, counted, h, name, number } from "./dom.js";
import { Status } from "./stream.js";
import { MessageText } from "./text.js";

export class Row {
  #key = h("button", { class: "pick", tabindex: "-1", "data-action": "link" });
  #header = h("header");

  /** @type {Map<Element, unknown[]>} */
  #drawnFrom = new Map();

  /** What all rows need to know about the cursor. @param {Editor} editor @param {number[]} positions */
  static context(editor, positions) {
    const { stream, cursor, view, task } = editor;
    /** @type {Map<number, string>} */
    const keys = new Map();
    if (view.links) editor.recent().forEach((position, back) => keys.set(position, `${back + 1}`));
    for (const { key, answers } of task.choices()) {
      if (key && answers.parents?.length === 1) keys.set(answers.parents[0], key);
    }
    const conversation = conversationOf(cursor.position, positions, (at) => stream.parents(at));
    const turn = view.schemes.length > 1 || !view.sentences ? cursor.ranked[0]?.items[0] : null;
    return { keys, conversation, parents: stream.parents(cursor.position), turn: turn ?? null };
  }

  /** @param {Editor} editor @param {number} position */
  constructor(editor, position) {
    this.editor = editor;
    this.position = position;
    const attributes = {
      "data-position": position,
      "aria-posinset": position + 1,
      "aria-setsize": editor.stream.size,
    };
    this.text = new MessageText(editor);
    this.element = h("article", attributes, this.#header, this.text.element);
    this.element.classList.toggle("notice", editor.stream.is(position, Status.NOTICE));
    this.#key.ariaLabel = `Reply to ${number(position)}`;
    this.#key.title = "Make this the parent. With Shift: add or remove it";
  }

  /** @param {ReturnType<typeof Row.context>} context */
  draw({ keys, conversation, parents, turn }) {
    const { editor, position, element } = this;
    const { stream, cursor, view, task } = editor;
    const current = position === cursor.position;
    const [message, suggestion] = [stream.at(position), stream.suggestions.get(position)];
    const standing = task.standing(position);
    const key = keys.get(position) ?? "";
    const place = current ? "current" : position < cursor.position ? "earlier" : "later";
    const kin = parents.includes(position) ? "parent" : conversation.has(position) ? "near" : "far";
    this.#when(element, [place, kin, standing, key], () => {
      Object.assign(element.dataset, { place, kin, standing });
      element.ariaCurrent = current ? "true" : null;
      this.#key.textContent = key;
    });
    const shown = [message, suggestion, view.work, current ? turn : null];
    this.#when(this.#header, shown, () => this.#drawHeader(current ? turn : null));
    const text = [
      ...shown,
      current && cursor.selection,
      view.unfolded,
      [...this.text.turned].join(),
    ];
    this.#when(this.text.element, text, () => this.text.draw(message, current ? turn : null));
  }

  /** @param {Element} part @param {unknown[]} inputs @param {() => void} redraw */
  #when(part, inputs, redraw) {
    if (this.#drawnFrom.get(part)?.every((old, index) => old === inputs[index])) return;
    this.#drawnFrom.set(part, inputs);
    redraw();
  }

  /** @param {string | null} turn The item that has it. */
  #drawHeader(turn) {
    const { stream, compact } = this.editor;
    const { author, time, decided, remarks, flags } = stream.at(this.position);
    const clock = time?.slice(compact && time.length > 10 ? 11 : 0, 16).replace("T", " ");
    const notes = [decided.note, ...remarks].filter(Boolean);
    const flagged = flags ? `Flagged by ${counted(flags, "annotator")}` : decided.flag && "Flagged";
    this.element.ariaLabel = `Message ${this.position + 1}${author ? ` by ${author}` : ""}`;
    this.#header.replaceChildren(
      this.#key,
      h("span", { class: "number" }, number(this.position)),
      name(author),
      h("time", { title: time }, clock),
      h(
        "span",
        { class: "answer" },
        flagged &&
          h("span", { class: "flag", role: "img", "aria-label": flagged, title: flagged }, "⚑"),
        ...this.#codes(turn),
        this.#link(),
      ),
      h("div", { class: "quotes" }, ...stream.parents(this.position).map((at) => this.#quote(at))),
      h("div", { class: "notes" }, ...notes.map((note) => h("p", { dir: "auto" }, note))),
    );
  }

  #link() {
    const { stream } = this.editor;
    const shown = stream.inPlay(this.position, "parents");
    const { answer } = shown;
    const parents = answer?.map(number).join(" ");
    const [text, meaning] = parents
      ? [`↑ ${parents}`, `Replies to ${parents}`]
      : answer
        ? ["starts", "Starts a conversation"]
        : ["↑ ?", "Parent"];
    return chip("link", text, meaning, shown);
  }

  /** The message's codes, then its links' types. @param {string | null} turn */
  #codes(turn) {
    const { stream, view } = this.editor;
    const schemes = [...view.schemesOn("message"), ...view.schemesOn("link")];
    const items = schemes.flatMap(({ id }) => stream.wholeItems(this.position, id));
    return items.map((item) => {
      const element = codeChip(stream.coded(this.position, item), true);
      element.classList.toggle("turn", item === turn);
      return element;
    });
  }

  /** @param {number} parent */
  #quote(parent) {
    const { author, text } = this.editor.stream.quote(parent);
    const attributes = { tabindex: "-1", "data-action": "visit", "data-parent": parent };
    return h("button", attributes, `${number(parent)} `, name(author), " ", h("bdi", {}, text));
  }
}

/**
 * The positions that links among these rows connect with one of them.
 * @param {number} start @param {number[]} positions @param {(position: number) => number[]} parentsOf
 */
function conversationOf(start, positions, parentsOf) {
  const links = [start, ...positions].flatMap((child) =>
    parentsOf(child).map((parent) => [child, parent]),
  );
  const neighbours = Map.groupBy([...links, ...links.map(([a, b]) => [b, a])], ([from]) => from);
  const reached = new Set([start]);
  for (const position of reached)
    for (const [, to] of neighbours.get(position) ?? []) reached.add(to);
  return reached;
}
