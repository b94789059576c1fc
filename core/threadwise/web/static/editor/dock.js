// The answers on offer for the current message, each with its key.

/** @import { Editor } from "./editor.js" */
/** @import { Answers, Choice, Label } from "./types.js" */
import { choose, label, link } from "./deciding.js";
import { h, keycap, name, number, percent, spoken } from "./dom.js";
import { same } from "./edits.js";
import { isPhrase, slice, spanOf } from "./spans.js";
import { commandButton } from "./toolbar.js";

export class Dock {
  #heading = h("span", { class: "heading" });
  #cards = h("div", { class: "cards", role: "group", "aria-label": "Answers" });
  #labels = h("div", { class: "labels", role: "group", "aria-label": "Labels" });
  #announcer = h("p", { class: "unseen", "aria-live": "polite" });

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.buttons = editor.setup.labels.map((each) => this.#labelButton(each));
    this.#labels.append(...this.buttons);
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
      h("span", { class: "finding" }, button("Other parent", "/", "/")),
      h("span", { class: "primary" }, button(annotating ? "Accept" : "Next", "Enter", "↵")),
    );
    const bar = h("div", { class: "bar" }, this.#labels, this.#heading, actions);
    this.element = h("div", { class: "dock" }, this.#cards, bar, this.#announcer);
  }

  draw() {
    const { stream, cursor, task, setup, graph } = this.editor;
    this.#heading.textContent = task.heading();
    const focused = [...this.#cards.querySelectorAll("button")].findIndex((b) =>
      b.matches(":focus"),
    );
    graph.preview = null;
    this.#cards.replaceChildren(...task.choices().map((choice) => this.#card(choice)));
    this.#cards.querySelectorAll("button")[focused]?.focus();
    const { answer, source } = stream.inPlay(cursor.position, cursor.items[0]);
    const shown = answer && stream.label(answer).name;
    this.buttons.forEach((button, index) => {
      const inPlay = setup.labels[index].name === shown;
      button.dataset.source = inPlay ? source : "open";
      button.ariaPressed = String(inPlay && source === "decided");
    });
    this.#announce(shown && `${spoken(shown)}, ${source}.`);
  }

  /** @param {Label} each */
  #labelButton({ name, key, collapses_to, meaning }) {
    const onclick = () => this.editor.run(() => label(this.editor, name));
    const attributes = { class: "label", "data-kind": collapses_to, title: meaning, onclick };
    return h("button", attributes, keycap(key), spoken(name));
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
    const entries = Object.entries(answers);
    const words = (/** @type {string} */ item) =>
      slice(cursor.message, spanOf(item).start, spanOf(item).end);
    if (isPhrase(entries[0][0])) {
      const listed = entries.map(([item, value]) => `“${words(item)}” ${spoken(value)}`);
      return [[h("b", {}, "Phrases")], listed.join(", ")];
    }
    if (!answers.parents) return [[h("b", {}, spoken(entries[0][1]))], words(entries[0][0])];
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
      view.sentences && labelled,
      view.links && answer && `${linked}, ${source}.`,
    ];
    const text = said.filter(Boolean).join(" ");
    if (this.#announcer.textContent !== text) this.#announcer.textContent = text;
  }
}
