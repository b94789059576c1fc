// The answers on offer for the current message, each with its key.

/** @import { Editor } from "./editor.js" */
/** @import { Answers, Choice } from "./types.js" */
/** @import { Span } from "./spans.js" */
import { choose, link } from "./deciding.js";
import { h, keycap, name, namesOf, number, percent } from "./dom.js";
import { same } from "./edits.js";
import { codesOf, isPhrase, parentOf, spanOf } from "./items.js";
import { Palette } from "./palette.js";
import { slice } from "./spans.js";
import { commandButton } from "./toolbar.js";

export class Dock {
  #heading = h("span", { class: "heading" });
  #cards = h("div", { class: "cards", role: "group", "aria-label": "Answers" });
  #announcer = h("p", { class: "unseen", "aria-live": "polite" });
  /** What the cards were last drawn from. @type {unknown[]} */
  #drawnFrom = [];

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.palette = new Palette(editor);
    const button = (/** @type {string} */ text, /** @type {string} */ key, shown = "") =>
      commandButton(editor, key, text, shown && keycap(shown));
    const annotating = editor.setup.task === "annotate";
    const mending = h(
      "span",
      { class: "mending" },
      button("Break", "Shift+B"),
      button("Join", "Shift+J"),
    );
    const actions = h(
      "div",
      { class: "actions" },
      mending,
      button("Note", "Shift+N"),
      button("Flag", "Shift+F"),
      button("Clear", "Backspace"),
      !annotating && button("Starts", "0", "0"),
      h("span", { class: "finding" }, button("Other parent", "Shift+P", "P")),
      h("span", { class: "primary" }, button(annotating ? "Accept" : "Next", "Enter", "↵")),
    );
    const bar = h(
      "div",
      { class: "bar" },
      this.palette.element,
      this.#heading,
      this.palette.meaning,
      actions,
    );
    this.element = h("div", { class: "dock" }, this.#cards, bar, this.#announcer);
  }

  draw() {
    const { stream, cursor, task, graph } = this.editor;
    this.#heading.textContent = task.heading();
    graph.preview = null;
    const choices = task.choices();
    const inputs = [
      cursor.position,
      choices,
      choices.map(({ answers }) => this.#sourceOf(answers)),
    ];
    if (!same(inputs, this.#drawnFrom)) this.#drawCards(choices);
    this.#drawnFrom = inputs;
    this.palette.draw();
    const [turn] = cursor.ranked;
    const coded = turn && stream.coded(cursor.position, turn.items[0]);
    this.#announce(coded?.answer && `${namesOf(coded.codes)}, ${coded.source}.`);
  }

  /** @param {Choice[]} choices */
  #drawCards(choices) {
    const buttons = () => [...this.#cards.querySelectorAll("button")];
    const focused = buttons().findIndex((button) => button === document.activeElement);
    this.#cards.replaceChildren(...choices.map((choice) => this.#card(choice)));
    buttons()[focused]?.focus();
  }

  /** @param {Choice} choice */
  #card(choice) {
    const { editor } = this;
    const { key, answers, confidence, reason } = choice;
    const source = this.#sourceOf(answers);
    const [title, text] = this.#described(answers);
    const preview = (/** @type {number[] | null} */ parents) => () => {
      editor.graph.preview = parents;
      editor.graph.draw();
    };
    const main = h(
      "button",
      {
        "aria-pressed": String(source === "decided"),
        onclick: (/** @type {MouseEvent} */ event) =>
          editor.run(() => choose(editor, choice, event.shiftKey)),
        onpointermove: preview(answers.parents),
        onpointerleave: preview(null),
      },
      h(
        "span",
        { class: "title" },
        key && keycap(key),
        ...title,
        h("small", {}, source === "decided" ? "✓" : percent(confidence)),
      ),
      h("bdi", { class: "gist" }, text),
      h("span", { class: "reason" }, reason),
    );
    const [parent] = answers.parents ?? [];
    const chosen = source !== "open";
    const verb = chosen ? "Remove this parent" : "Add as a further parent";
    const onclick = () => editor.run(() => link(editor, parent, true));
    const toggle =
      parent !== undefined &&
      editor.setup.task === "annotate" &&
      h(
        "button",
        { class: "toggle", "aria-label": verb, title: verb, onclick },
        chosen ? "−" : "+",
      );
    return h("div", { class: "card", "data-source": source, "data-key": key }, main, toggle);
  }

  /** Where an answer comes from, if it is in play. @param {Answers} answers */
  #sourceOf(answers) {
    const { stream, cursor, setup } = this.editor;
    const [[item, value]] = Object.entries(answers);
    const { answer, source } = stream.inPlay(cursor.position, item);
    const among = setup.task === "annotate" && answer?.includes(value[0]);
    return among || same(answer, value) ? source : "open";
  }

  /** @param {Answers} answers @returns {[(Node | string)[], string]} */
  #described(answers) {
    const { stream, cursor } = this.editor;
    const [[item, answer]] = Object.entries(answers);
    const named = (/** @type {string} */ each, /** @type {any} */ value) =>
      namesOf(codesOf(stream.schemeOf(each), value));
    const words = (/** @type {string} */ each) => {
      const { start, end } = /** @type {Span} */ (spanOf(each));
      return slice(cursor.message, start, end);
    };
    if (isPhrase(item)) {
      const listed = Object.entries(answers).map(
        ([each, value]) => `“${words(each)}” ${named(each, value)}`,
      );
      return [[h("b", {}, "Phrases")], listed.join(", ")];
    }
    if (item !== "parents") {
      const parent = parentOf(item);
      const { text } = stream.quote(parent ?? cursor.position);
      const subject = spanOf(item)
        ? words(item)
        : parent === null
          ? text
          : `↑ ${number(parent)} ${text}`;
      return [[h("b", {}, named(item, answer))], subject];
    }
    const quotes = /** @type {number[]} */ (answers.parents).map((at) => stream.quote(at));
    if (!quotes.length) return [[h("b", {}, "New conversation")], ""];
    const title = quotes.flatMap(({ position, author }) => [
      name(author),
      h("span", { class: "number" }, number(position)),
    ]);
    return [title, quotes.map(({ text }) => text).join(" | ")];
  }

  /** Tells a screen reader where the cursor is. @param {string | null} labelled */
  #announce(labelled) {
    const { stream, cursor, view } = this.editor;
    const { position, message, phrase, sentences, sentence } = cursor;
    const span = view.sentences ? (phrase ?? sentences[sentence]) : undefined;
    const { answer, source } = stream.inPlay(position, "parents");
    const linked = answer?.length ? `Replies to ${answer.map(number)}` : "Starts a conversation";
    const said = [
      `${number(position)} ${message.author ?? ""}:`,
      span ? slice(message, span.start, span.end) : stream.quote(position).text,
      labelled,
      view.links && answer && `${linked}, ${source}.`,
    ];
    const text = said.filter(Boolean).join(" ");
    if (this.#announcer.textContent !== text) this.#announcer.textContent = text;
  }
}
