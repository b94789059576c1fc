// The selection: one message, a run of its sentences, perhaps some words, and the scheme in turn.

/** @import { Stream } from "./stream.js" */
/** @import { Span } from "./spans.js" */
/** @import { Scheme, Target } from "./types.js" */
/** @import { View } from "./view.js" */
import { BUILT_IN, isPhrase, phraseItem, sentenceItem, spanOf, taskOf } from "./items.js";
import { overlap, PAGE, pageOf, sentencesOf, wordsOf } from "./spans.js";

export class Cursor {
  position = 0;
  /** The index of the current sentence, and of the one where a selected run began. */
  sentence = 0;
  anchor = 0;
  /** Indexes into the current sentence's words. @type {{anchor: number, focus: number} | null} */
  words = null;
  /** An item of the target that has been given the turn. @type {string | null} */
  aim = null;

  /** @param {Stream} stream @param {View} view */
  constructor(stream, view) {
    this.stream = stream;
    this.view = view;
  }

  get message() {
    return this.stream.at(this.position);
  }

  get sentences() {
    return sentencesOf(this.message);
  }

  /** The selected words. @returns {Span | null} */
  get phrase() {
    if (!this.words) return null;
    const words = this.#words();
    const { anchor, focus } = this.words;
    return { start: words[Math.min(anchor, focus)].start, end: words[Math.max(anchor, focus)].end };
  }

  /** The selected sentences. */
  get run() {
    const { sentence, anchor } = this;
    return this.sentences.slice(Math.min(sentence, anchor), Math.max(sentence, anchor) + 1);
  }

  /** The sentences that are drawn. */
  get page() {
    return this.sentences.slice(pageOf(this.sentence), pageOf(this.sentence) + PAGE);
  }

  /** What the codes' keys would decide: the selection, each link, the message. @returns {Target[]} */
  get targets() {
    const { stream, view, phrase, run, aim } = this;
    const selection = (/** @type {Scheme} */ { id }) =>
      phrase
        ? id === BUILT_IN
          ? [phraseItem(phrase)]
          : []
        : run.map((span) => sentenceItem(id, span));
    return [
      ...view.schemesOn("sentence").map((scheme) => ({ scheme, items: selection(scheme) })),
      ...[...view.schemesOn("link"), ...view.schemesOn("message")].flatMap((scheme) => {
        const items = new Set(stream.wholeItems(this.position, scheme.id));
        // An adjudicator may be asked for the type of a link that is itself in dispute.
        if (aim && taskOf(aim) === scheme.id && !stream.annotating) items.add(aim);
        return [...items].map((item) => ({ scheme, items: [item] }));
      }),
    ].filter(({ items }) => items.length);
  }

  /** The targets in the order in which they get a key that several use. The first has the turn. */
  get ranked() {
    const rank = (/** @type {Target} */ target) =>
      target.items.includes(this.aim ?? "")
        ? 0
        : (target.scheme.unit === "sentence" ? 1 : 3) + (this.isOpen(target) ? 0 : 1);
    return this.targets.sort((a, b) => rank(a) - rank(b));
  }

  /** Changes whenever other text is selected. */
  get selection() {
    return `${this.position} ${this.anchor} ${this.sentence} ${this.words?.anchor} ${this.words?.focus}`;
  }

  /** @param {Target} target */
  isOpen({ items }) {
    return items.some((item) => !this.message.decided[item]);
  }

  /** @param {number} position @param {number} sentence Negative counts from the end. */
  place(position, sentence = 0) {
    this.position = position;
    const count = this.sentences.length;
    const index = sentence < 0 ? count + sentence : Math.min(sentence, count - 1);
    this.sentence = this.anchor = Math.max(0, index);
    this.words = this.aim = null;
  }

  /** Selects what an item names, and gives its scheme the turn. @param {number} position @param {string} item */
  placeOn(position, item) {
    const span = spanOf(item);
    const kept = position === this.position ? this.sentence : 0;
    this.place(position, span ? this.sentenceAt(position, span.start) : kept);
    this.aim = item;
    if (span && isPhrase(item)) this.selectWords(span);
  }

  /** The index of the sentence at an offset or after it, else -1. @param {number} position @param {number} offset */
  sentenceAt(position, offset) {
    return sentencesOf(this.stream.at(position)).findIndex(({ end }) => offset < end);
  }

  /** @param {number} sentence */
  extendTo(sentence) {
    this.sentence = Math.max(0, Math.min(sentence, this.sentences.length - 1));
    this.words = null;
  }

  /** Selects the current sentence's words that a span touches. @param {Span} span */
  selectWords(span) {
    const words = this.#words();
    const anchor = words.findIndex((word) => overlap(word, span));
    const focus = words.findLastIndex((word) => overlap(word, span));
    this.words = anchor < 0 ? null : { anchor, focus };
  }

  /** @param {number} step 1 or -1 @param {boolean} extend */
  stepWord(step, extend) {
    const last = this.#words().length - 1;
    if (last < 0) return;
    const from = this.words?.focus ?? (step > 0 ? -1 : last + 1);
    const focus = Math.max(0, Math.min(from + step, last));
    this.words = { anchor: extend && this.words ? this.words.anchor : focus, focus };
    this.anchor = this.sentence;
  }

  #words() {
    const sentence = this.sentences[this.sentence];
    return sentence ? wordsOf(this.message, sentence) : [];
  }
}
