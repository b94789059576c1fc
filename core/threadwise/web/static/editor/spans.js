// Sentences, phrases and words of a message, all in code points.

/** @import { Block, Message } from "./types.js" */
/** @typedef {{start: number, end: number}} Span */

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

/** By the blocks, which outlast edits. Most texts can be indexed as they are. @type {WeakMap<object, string | string[]>} */
const codePoints = new WeakMap();

/** @param {Message} message @param {number} start @param {number} end */
export function slice(message, start, end) {
  const { text, blocks } = message;
  const points = codePoints.get(blocks) ?? (/[\ud800-\udfff]/.test(text) ? [...text] : text);
  codePoints.set(blocks, points);
  const part = points.slice(start, end);
  return typeof part === "string" ? part : part.join("");
}

/** @type {WeakMap<object, Block[]>} */
const sentences = new WeakMap();

/** @param {Message} message */
export function sentencesOf({ blocks }) {
  const found = sentences.get(blocks) ?? blocks.filter(({ kind }) => kind === "sentence");
  sentences.set(blocks, found);
  return found;
}

/** A message is drawn, and accepted, this many sentences at a time. */
export const PAGE = 200;

/** The index of the first sentence on a sentence's page. @param {number} sentence */
export const pageOf = (sentence) => sentence - (sentence % PAGE);

/** @param {Span} a @param {Span} b */
export const overlap = (a, b) => a.start < b.end && b.start < a.end;

/** The words and marks of a sentence. @param {Message} message @param {Span} sentence */
export function wordsOf(message, sentence) {
  /** @type {Span[]} */
  const words = [];
  let start = sentence.start;
  for (const { segment } of segmenter.segment(slice(message, sentence.start, sentence.end))) {
    const end = start + [...segment].length;
    if (segment.trim()) words.push({ start, end });
    start = end;
  }
  return words;
}
