// The selection: one message, a run of its sentences, and perhaps some words.

/** @import { Stream } from "./stream.js" */
/** @import { Span } from "./spans.js" */
import {
  isPhrase,
  overlap,
  phraseItem,
  sentenceItem,
  sentencesOf,
  spanOf,
  wordsOf,
} from "./spans.js";

export class Cursor {
  position = 0;
  /** The index of the current sentence, and of the one where a selected run began. */
  sentence = 0;
  anchor = 0;
  /** Indexes into the current sentence's words. @type {{anchor: number, focus: number} | null} */
  words = null;

  /** @param {Stream} stream */
  constructor(stream) {
    this.stream = stream;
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

  /** What a label key would label. */
  get items() {
    const { phrase, sentence, anchor } = this;
    if (phrase) return [phraseItem(phrase)];
    const run = this.sentences.slice(Math.min(sentence, anchor), Math.max(sentence, anchor) + 1);
    return run.map(sentenceItem);
  }

  /** @param {number} position @param {number} sentence Negative counts from the end. */
  place(position, sentence = 0) {
    this.position = position;
    const count = this.sentences.length;
    const index = sentence < 0 ? count + sentence : Math.min(sentence, count - 1);
    this.sentence = this.anchor = Math.max(0, index);
    this.words = null;
  }

  /** Selects the sentence or phrase that an item names. @param {number} position @param {string} item */
  placeOn(position, item) {
    this.place(position);
    if (!item.includes(":")) return;
    const span = spanOf(item);
    this.place(
      position,
      Math.max(
        0,
        this.sentences.findIndex((each) => overlap(each, span)),
      ),
    );
    if (isPhrase(item)) this.selectWords(span);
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
