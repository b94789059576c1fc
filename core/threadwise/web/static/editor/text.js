// A message's text: sentences with their codes, phrases, code, and folded quotes and signatures.

/** @import { Editor } from "./editor.js" */
/** @import { Block, Code, Coded, Message } from "./types.js" */
/** @import { Span } from "./spans.js" */
import { codeChip, coloured, counted, h } from "./dom.js";
import { BUILT_IN, isSentence, sentenceItem, taskOf } from "./items.js";
import { overlap, PAGE, pageOf, sentencesOf, slice } from "./spans.js";

/**
 * @typedef {object} Look All that decides how a block is drawn.
 * @property {Coded[]} answers One for each scheme on sentences.
 * @property {string | null} turn
 * @property {boolean} selected
 * @property {boolean} focus
 * @property {boolean} open
 * @property {Span | null} picked
 * @property {(Span & {label: Code})[]} phrases
 */

export class MessageText {
  element = h("div", { class: "text" });
  /** The folds that the person has turned by hand, by where they start. @type {Set<number>} */
  turned = new Set();
  /** @type {Block[]} */
  #all = [];
  /** The page's first sentence, and its blocks. */
  #page = 0;
  /** @type {Block[]} */
  #blocks = [];
  /** @type {{look: string, element: HTMLElement}[]} */
  #drawn = [];

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.element.addEventListener("click", ({ target }) => {
      const start = target instanceof HTMLElement ? target.dataset.fold : undefined;
      if (start && !this.turned.delete(+start)) this.turned.add(+start);
    });
  }

  /**
   * Replaces only the blocks that look different, so a key costs little in a long post.
   * @param {Message} message @param {string | null} turn
   */
  draw(message, turn) {
    const { cursor } = this.editor;
    const page = message.position === cursor.position ? pageOf(cursor.sentence) : 0;
    if (message.blocks !== this.#all || page !== this.#page) this.#turnTo(message, page);
    this.#looks(message, turn).forEach((look, index) => {
      const [block, old] = [this.#blocks[index], this.#drawn[index]];
      const described = JSON.stringify(look, (key, value) => (key === "scheme" ? value.id : value));
      if (old.look === described) return;
      const element = blockElement(message, block, look);
      old.element.replaceWith(element);
      this.#drawn[index] = { look: described, element };
    });
  }

  /** Makes room for the blocks of one page, between the ways to the others. @param {Message} message @param {number} page */
  #turnTo(message, page) {
    const sentences = sentencesOf(message);
    const [from, to] = [page && sentences[page].start, sentences[page + PAGE]?.start ?? Infinity];
    [this.#all, this.#page] = [message.blocks, page];
    this.#blocks = message.blocks.filter(({ start }) => from <= start && start < to);
    this.#drawn = this.#blocks.map(() => ({ look: "", element: h("div") }));
    const way = (
      /** @type {number} */ count,
      /** @type {string} */ side,
      /** @type {number} */ sentence,
    ) =>
      count > 0
        ? [
            h(
              "button",
              { class: "more", tabindex: "-1", "data-sentence": sentence },
              counted(count, `${side} sentence`),
            ),
          ]
        : [];
    this.element.replaceChildren(
      ...way(page, "earlier", page - 1),
      ...this.#blocks.flatMap(({ gap }, index) => [
        h("span", { class: "gap" }, gap),
        this.#drawn[index].element,
      ]),
      ...way(sentences.length - page - PAGE, "later", page + PAGE),
    );
  }

  /** @param {Message} message @param {string | null} turn @returns {Look[]} */
  #looks({ position }, turn) {
    const { stream, cursor, view } = this.editor;
    const current = position === cursor.position && view.sentences;
    const selected = new Set(current && !cursor.words ? cursor.run : []);
    const [focus, picked] = current ? [cursor.sentences[cursor.sentence], cursor.phrase] : [];
    const phrases = (stream.schemes.has(BUILT_IN) ? stream.phrases(position) : []).map((phrase) => {
      return { ...phrase, label: stream.coded(position, phrase.item).codes[0] };
    });
    const schemes = view.schemesOn("sentence");
    return this.#blocks.map((block) => ({
      answers: schemes.map(({ id }) => stream.coded(position, sentenceItem(id, block))),
      turn: selected.has(block) ? turn : null,
      selected: selected.has(block),
      focus: block === focus,
      open: view.unfolded !== this.turned.has(block.start),
      picked: picked && overlap(picked, block) ? picked : null,
      phrases: phrases.filter((phrase) => overlap(phrase, block)),
    }));
  }
}

/** @param {Message} message @param {Block} block @param {Look} look */
function blockElement(message, block, look) {
  const element = { sentence, other, quote: fold, signature: fold }[block.kind](
    message,
    block,
    look,
  );
  element.classList.toggle("selected", look.selected);
  element.classList.toggle("focus", look.focus);
  element.classList.toggle("paragraph", block.gap.length > 1);
  return element;
}

/** @param {Message} message @param {Block} block @param {Look} look */
function sentence(message, block, look) {
  const { answers, turn } = look;
  const chips = answers.map((coded) => {
    const chip = codeChip(coded, answers.length > 1);
    chip.classList.toggle("turn", isSentence(turn ?? "") && taskOf(turn ?? "") === coded.scheme.id);
    return chip;
  });
  const attributes = {
    class: "sentence",
    "data-offset": block.start,
    "data-source": answers[0]?.source,
  };
  return coloured(
    h("div", attributes, ...chips, words(message, block, look)),
    answers[0]?.codes[0],
  );
}

/** @param {Message} message @param {Block} block @param {Look} look */
function other(message, block, look) {
  return h("div", { class: "other" }, words(message, block, look));
}

/** @param {Message} message @param {Block} block @param {Look} look */
function fold(message, block, look) {
  const lines = slice(message, block.start, block.end).split("\n");
  const gist = lines.find((line) => /^\s*>.*[\p{L}\d]/u.test(line))?.replace(/^[\s>]+/, "");
  const quote = `Quote, ${counted(lines.length, "line")}`;
  const preview = !look.open && gist ? `: ${gist.slice(0, 120)}` : "";
  const attributes = {
    tabindex: "-1",
    "data-fold": block.start,
    "aria-expanded": String(look.open),
  };
  const button = h("button", attributes, block.kind === "quote" ? quote + preview : "Signature");
  return h("div", { class: "fold" }, button, look.open && words(message, block, look));
}

/** A block's text, cut wherever a phrase or the selection starts or ends. @param {Message} message @param {Block} block @param {Look} look */
function words(message, block, { phrases, picked }) {
  const edges = [...phrases, picked ?? block].flatMap(({ start, end }) => [start, end]);
  const inside = edges.filter((edge) => block.start < edge && edge < block.end);
  const cuts = [...new Set([block.start, ...inside, block.end])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const piece = h("span", { "data-start": start }, slice(message, start, end));
    piece.classList.toggle("picked", !!picked && overlap(picked, { start, end }));
    const phrase = phrases.find((each) => overlap(each, { start, end }));
    if (phrase) {
      coloured(piece, phrase.label).classList.add("phrase");
      if (end >= phrase.end) piece.dataset.label = phrase.label.name;
    }
    return piece;
  });
  return h(
    "span",
    block.code ? { class: "words code", dir: "ltr" } : { class: "words", dir: "auto" },
    ...pieces,
  );
}
