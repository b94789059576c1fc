// Lists and searches messages beside the transcript, so that the reply stays in view.

/** @import { Editor } from "./editor.js" */
/** @import { Message, Quote } from "./types.js" */
import { Refusal } from "./api.js";
import { link } from "./deciding.js";
import { composing, h, keycap, name, number } from "./dom.js";

const STEPS = { ArrowUp: 1, ArrowDown: -1, PageUp: 15, PageDown: -15 };
const NEAR_END = 20;
const PAGE = 60;

export class Finder {
  /** @type {"parent" | "anywhere"} */
  #purpose = "parent";
  /** Latest first. They are drawn upwards from the field, in the transcript's order. @type {Quote[]} */
  #found = [];
  #index = 0;
  /** The messages before this position have yet to be searched. */
  #before = 0;
  /** The server's answer, while it is awaited. @type {Promise<void> | null} */
  #asking = null;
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
    placeholder: "Words, an author, #12, #flag or #note",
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
      if (scrollHeight + scrollTop < 2 * clientHeight) this.#extend(this.#found.length + 1);
    });
    // Losing the focus does not close it, or the rest of a word would be taken for commands.
    const outside = (/** @type {Event} */ event) =>
      event.composedPath().includes(this.element) || (this.element.hidden = true);
    addEventListener("pointerdown", outside, { capture: true, signal: editor.signal });
  }

  get isOpen() {
    return !this.element.hidden;
  }

  focus() {
    this.#field.focus();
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
    this.element.hidden = false;
    this.#field.focus();
    this.#search();
  }

  #search() {
    const { stream, cursor } = this.editor;
    this.#before = this.#purpose === "parent" ? cursor.position : stream.size;
    [this.#found, this.#asking, this.#index] = [[], null, 0];
    this.#list.replaceChildren();
    this.#extend();
  }

  /** Finds enough results: among loaded messages as far as they go, and then the server's. */
  #extend(wanted = this.#index + NEAR_END) {
    while (!this.#asking && this.#before && this.#found.length < wanted) {
      if (!this.#searchLoaded(false) && this.#before) this.#ask();
    }
    if (!this.#before) this.#index = Math.max(0, Math.min(this.#index, this.#found.length - 1));
    this.#mark();
  }

  #ask() {
    const { stream, notices } = this.editor;
    const asking = stream
      .ask("search", { words: this.#field.value, before: this.#before })
      .catch(() => null)
      .then((answer) => {
        if (this.#asking !== asking) return;
        this.#asking = null;
        if (answer) {
          this.#before = answer.more ? answer.quotes.at(-1).position : 0;
          this.#add(answer.quotes);
        } else {
          this.#searchLoaded(true);
          notices.tell("Without the server, only the loaded messages are searched.");
        }
        this.#extend();
      });
    this.#asking = asking;
  }

  /** Says whether it filled a page. @param {boolean} skipping Whether to pass over what is not loaded. */
  #searchLoaded(skipping) {
    const { stream } = this.editor;
    const words = this.#field.value.toLowerCase().split(/\s+/).filter(Boolean);
    /** @type {Quote[]} */
    const found = [];
    const numbered = /^#[1-9]\d*$/.test(words.join(" ")) ? +words[0].slice(1) : Infinity;
    this.#before = Math.min(this.#before, numbered);
    while (this.#before > 0 && found.length < PAGE) {
      const message = stream.messages.get(this.#before - 1);
      if (numbered < Infinity && this.#before < numbered) this.#before = 0;
      else if (!message && !skipping) break;
      else {
        this.#before--;
        const match = message && matchOf(message, numbered < Infinity ? [] : words);
        if (match) found.push({ ...stream.quote(message.position), ...match });
      }
    }
    this.#add(found);
    return found.length === PAGE;
  }

  /** @param {Quote[]} quotes */
  #add(quotes) {
    this.#found.push(...quotes);
    for (const { position, author, text, match, flagged } of quotes) {
      const onclick = (/** @type {MouseEvent} */ event) => this.#pick(position, event.shiftKey);
      const attributes = { role: "option", id: `editor-result-${position}`, onclick };
      const place = h("span", { class: "number" }, number(position));
      this.#list.append(
        h(
          "div",
          attributes,
          place,
          flagged ? " ⚑ " : " ",
          name(author),
          " ",
          h("bdi", {}, match ?? text),
        ),
      );
    }
  }

  /** Selects a result, which may be yet to come. @param {number} index */
  #select(index) {
    this.#index = Math.max(0, index);
    this.#extend();
  }

  #mark() {
    const [old, option] = [
      this.#list.querySelector("[aria-selected]"),
      this.#list.children[this.#index],
    ];
    old?.removeAttribute("aria-selected");
    option?.setAttribute("aria-selected", "true");
    if (option !== old) option?.scrollIntoView({ block: "nearest" });
    this.#field.setAttribute("aria-activedescendant", option?.id ?? "");
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const step = STEPS[/** @type {keyof STEPS} */ (event.key)];
    if (composing(event)) return;
    if (event.key === "Escape") this.#close();
    else if (event.key === "Enter") this.#enter(event.shiftKey);
    else if (step) this.#select(this.#index + step);
    else if (event.key !== "Tab") return;
    event.preventDefault();
  }

  #close() {
    this.element.hidden = true;
    this.editor.transcript.focus();
  }

  /** Hands the keys back at once; those that follow wait for the pick. @param {boolean} toggle */
  #enter(toggle) {
    this.#close();
    this.editor.run(async () => {
      while (this.#asking && !this.#found[this.#index]) await this.#asking;
      const quote = this.#found[this.#index];
      if (!quote) throw new Refusal("No message matches.");
      return this.#act(quote.position, toggle);
    });
  }

  /** @param {number} position @param {boolean} toggle */
  #pick(position, toggle) {
    this.#close();
    this.editor.run(() => this.#act(position, toggle));
  }

  /** @param {number} position @param {boolean} toggle */
  #act(position, toggle) {
    const { editor } = this;
    return this.#purpose === "parent" ? link(editor, position, toggle) : editor.goTo(position);
  }
}

/**
 * How a message shows among the results, if it holds every word. `search` in finding.py is the same.
 * @param {Message} message @param {string[]} words
 */
function matchOf({ author, text, decided, remarks, flags }, words) {
  const notes = [decided.note ?? [], ...remarks].flat().join(" ");
  const flagged = !!(decided.flag || flags);
  const marks = `${flagged ? "#flag" : ""} ${notes && "#note"}`;
  const haystack = `${author ?? ""} ${text} ${notes}`.toLowerCase();
  const holds = (/** @type {string} */ word) =>
    (word === "#flag" || word === "#note" ? marks : haystack).includes(word);
  if (!words.every(holds)) return null;
  const at = words.length ? text.toLowerCase().indexOf(words[0]) : 0;
  const far = at > 40 ? `…${text.slice(at - 40, at + 160)}` : undefined;
  const inNotes = notes && words.some((word) => !text.toLowerCase().includes(word));
  return { flagged, match: inNotes ? `Note: ${notes}` : far };
}
