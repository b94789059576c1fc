// Sentences, phrases and words of a message, all in code points.

/** @import { Message } from "./types.js" */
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

/** @param {Message} message */
export const sentencesOf = (message) => message.blocks.filter(({ kind }) => kind === "sentence");

/** @param {Span} span */
export const sentenceItem = ({ start, end }) => `sentence:${start}-${end}`;

/** @param {Span} span */
export const phraseItem = ({ start, end }) => `phrase:${start}-${end}`;

/** @param {string} item */
export const isPhrase = (item) => item.startsWith("phrase");

/** @param {string} item @returns {Span} */
export function spanOf(item) {
  const [start, end] = item.split(":")[1].split("-").map(Number);
  return { start, end };
}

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
