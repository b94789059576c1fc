// Lists and searches messages beside the transcript, so that the reply stays in view.

/** @import { Editor } from "./editor.js" */
/** @import { Quote } from "./types.js" */
import { link } from "./deciding.js";
import { h, keycap, name, number } from "./dom.js";

const STEPS = { ArrowUp: 1, ArrowDown: -1, PageUp: 15, PageDown: -15 };
const NEAR_END = 20;

export class Finder {
  /** @type {"parent" | "anywhere"} */
  #purpose = "parent";
  /** Latest first. They are drawn upwards from the field, in the transcript's order. @type {Quote[]} */
  #found = [];
  #index = 0;
  #more = false;
  /** Keys wait their turn, so that Enter picks from the results for what was typed. */
  #turn = Promise.resolve();
  #list = h("div", {
    class: "results",
    role: "listbox",
    id: "editor-results",
    "aria-label": "Messages",
  });
  #help = h("p", { class: "help" });
  #field = h("input", {
    role: "combobox",
    "aria-expanded": "true",
    "aria-controls": "editor-results",
    "aria-label": "Find a message",
    placeholder: "Words, an author, or #number",
    autocomplete: "off",
    oninput: () => this.#search(),
    onkeydown: (/** @type {KeyboardEvent} */ event) => this.#onKey(event),
  });
  element = h("div", { class: "finder", hidden: "" }, this.#list, this.#field, this.#help);

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.#list.addEventListener("mousedown", (event) => event.preventDefault());
    this.#list.addEventListener("scroll", () => {
      const { scrollHeight, scrollTop, clientHeight } = this.#list;
      if (scrollHeight + scrollTop < 2 * clientHeight) this.#later(() => this.#extend());
    });
    this.#field.addEventListener("blur", () => document.hasFocus() && (this.element.hidden = true));
  }

  /** @param {"parent" | "anywhere"} purpose */
  open(purpose) {
    this.#purpose = purpose;
    const picking = purpose === "parent" ? ["link ", keycap("Shift ↵"), "add "] : ["go there "];
    this.#help.replaceChildren(
      keycap("↑"),
      "earlier ",
      keycap("↵"),
      ...picking,
      keycap("Esc"),
      "close",
    );
    this.#field.value = "";
    this.#list.replaceChildren();
    this.element.hidden = false;
    this.#field.focus();
    this.#search();
  }

  /** @param {() => unknown} job */
  #later(job) {
    const failed = () =>
      this.editor.notices.tell("Searching needs the server, which did not answer.");
    this.#turn = this.#turn
      .then(job)
      .then(undefined, failed)
      .then(() => {});
  }

  #search() {
    const words = this.#field.value;
    this.#later(async () => {
      if (words !== this.#field.value) return;
      const { stream, cursor } = this.editor;
      const before = this.#purpose === "parent" ? cursor.position : stream.size;
      [this.#found, this.#more] = [[], false];
      const { quotes, more } = await stream.ask("search", { words, before });
      this.#list.replaceChildren();
      this.#add(quotes, more);
      this.#select(0);
    });
  }

  async #extend() {
    if (!this.#more) return;
    const query = { words: this.#field.value, before: this.#found.at(-1)?.position };
    const { quotes, more } = await this.editor.stream.ask("search", query);
    this.#add(quotes, more);
  }

  /** @param {Quote[]} quotes @param {boolean} more */
  #add(quotes, more) {
    this.#found.push(...quotes);
    this.#more = more;
    for (const { position, author, text, match } of quotes) {
      const onclick = (/** @type {MouseEvent} */ event) => this.#pick(position, event.shiftKey);
      const attributes = { role: "option", id: `editor-result-${position}`, onclick };
      const place = h("span", { class: "number" }, number(position));
      this.#list.append(
        h("div", attributes, place, " ", name(author), " ", h("bdi", {}, match ?? text)),
      );
    }
  }

  /** @param {number} index */
  #select(index) {
    this.#list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    this.#index = Math.max(0, Math.min(index, this.#found.length - 1));
    const option = this.#list.children[this.#index];
    option?.setAttribute("aria-selected", "true");
    option?.scrollIntoView({ block: "nearest" });
    this.#field.setAttribute("aria-activedescendant", option?.id ?? "");
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const step = STEPS[/** @type {keyof STEPS} */ (event.key)];
    if (event.isComposing) return;
    if (event.key === "Escape") this.editor.transcript.focus();
    else if (event.key === "Enter") this.#enter(event.shiftKey);
    else if (step) {
      this.#later(async () => {
        if (this.#index + step > this.#found.length - NEAR_END) await this.#extend();
        this.#select(this.#index + step);
      });
    } else return;
    event.preventDefault();
  }

  /** Hands the keys back at once; those that follow wait for the pick. @param {boolean} toggle */
  #enter(toggle) {
    this.editor.transcript.focus();
    this.editor.run(async () => {
      await this.#turn;
      const quote = this.#found[this.#index];
      return quote
        ? this.#act(quote.position, toggle)
        : this.editor.notices.tell("No message matches.");
    });
  }

  /** @param {number} position @param {boolean} toggle */
  #pick(position, toggle) {
    this.editor.transcript.focus();
    this.editor.run(() => this.#act(position, toggle));
  }

  /** @param {number} position @param {boolean} toggle */
  #act(position, toggle) {
    const { editor } = this;
    return this.#purpose === "parent" ? link(editor, position, toggle) : editor.goTo(position);
  }
}
