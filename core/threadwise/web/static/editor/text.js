// A message's text: sentences with their labels, phrases, code, and folded quotes and signatures.

/** @import { Editor } from "./editor.js" */
/** @import { Block, Label, Message, Source } from "./types.js" */
/** @import { Span } from "./spans.js" */
import { chip, h, spoken } from "./dom.js";
import { overlap, sentenceItem, slice, spanOf } from "./spans.js";

/**
 * @typedef {object} Look All that decides how a block is drawn.
 * @property {Label | null} label
 * @property {Source} source
 * @property {number | null | undefined} confidence
 * @property {boolean} selected
 * @property {boolean} focus
 * @property {boolean} open
 * @property {Span | null} picked
 * @property {(Span & {label: Label})[]} phrases
 */

export class MessageText {
  element = h("div", { class: "text" });
  /** The folds that the person has turned by hand, by where they start. @type {Set<number>} */
  turned = new Set();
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

  /** Replaces only the blocks that look different, so a key costs little in a long post. @param {Message} message */
  draw(message) {
    if (message.blocks !== this.#blocks) {
      [this.#blocks, this.#drawn] = [message.blocks, []];
      this.element.replaceChildren();
    }
    this.#looks(message).forEach((look, index) => {
      const [block, old, described] = [
        message.blocks[index],
        this.#drawn[index],
        JSON.stringify(look),
      ];
      if (old?.look === described) return;
      const element = blockElement(message, block, look);
      if (old) old.element.replaceWith(element);
      else this.element.append(h("span", { class: "gap" }, block.gap), element);
      this.#drawn[index] = { look: described, element };
    });
  }

  /** @param {Message} message @returns {Look[]} */
  #looks({ position, blocks }) {
    const { stream, cursor, view } = this.editor;
    const current = position === cursor.position && view.sentences;
    const selected = new Set(current ? cursor.items : []);
    const [focus, picked] = current ? [cursor.sentences[cursor.sentence], cursor.phrase] : [];
    const phrases = stream.phrases(position).map((item) => {
      return { ...spanOf(item), label: stream.label(stream.inPlay(position, item).answer) };
    });
    return blocks.map((block) => {
      const item = sentenceItem(block);
      const { answer, source } = stream.inPlay(position, item);
      return {
        label: answer && stream.label(answer),
        source,
        confidence: stream.suggestions.get(position)?.confidence[item],
        selected: selected.has(item),
        focus: block === focus,
        open: view.unfolded !== this.turned.has(block.start),
        picked: picked && overlap(picked, block) ? picked : null,
        phrases: phrases.filter((phrase) => overlap(phrase, block)),
      };
    });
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
  const { label, source, confidence } = look;
  const name = label ? spoken(label.name) : "";
  return h(
    "div",
    {
      class: "sentence",
      "data-item": sentenceItem(block),
      "data-kind": label?.collapses_to,
      "data-source": source,
    },
    chip("tag", name || "?", name || "Label", source, confidence),
    words(message, block, look),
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
  const quote = `Quote, ${lines.length} line${lines.length > 1 ? "s" : ""}`;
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
      piece.classList.add("phrase");
      piece.dataset.kind = phrase.label.collapses_to;
      if (end >= phrase.end) piece.dataset.label = spoken(phrase.label.name);
    }
    return piece;
  });
  return h(
    "span",
    block.code ? { class: "words code", dir: "ltr" } : { class: "words", dir: "auto" },
    ...pieces,
  );
}
