// The names of what is decided. `item_name` in document.py writes the same ones.
//
// "parents", "note", "flag", "sentence:0-12" and "phrase:0-4", and for a project's own schemes
// "message@ID", "sentence:0-12@ID" and "link:POSITION@ID".

/** @import { Span } from "./spans.js" */
/** @import { Scheme } from "./types.js" */

/** The two tasks that are not a project's own scheme. */
export const LINKS = "links";
export const BUILT_IN = "sentences";

/** @param {string} task @param {Span} span */
export const sentenceItem = (task, { start, end }) =>
  `sentence:${start}-${end}${task === BUILT_IN ? "" : `@${task}`}`;

/** @param {Span} span */
export const phraseItem = ({ start, end }) => `phrase:${start}-${end}`;

/** @param {string} task */
export const messageItem = (task) => `message@${task}`;

/** @param {string} task @param {number} parent */
export const linkItem = (task, parent) => `link:${parent}@${task}`;

/** @param {string} item */
export const isPhrase = (item) => item.startsWith("phrase");

/** @param {string} item */
export const isSentence = (item) => item.startsWith("sentence");

/** @param {string} item @returns {Span | null} */
export function spanOf(item) {
  const found = /^\w+:(\d+)-(\d+)/.exec(item);
  return found && { start: +found[1], end: +found[2] };
}

/** The position of the parent whose link an item is about. @param {string} item */
export const parentOf = (item) => (item.startsWith("link:") ? parseInt(item.slice(5)) : null);

/** Empty for a note, a flag or a mend. @param {string} item */
export function taskOf(item) {
  if (item.includes("@")) return item.slice(item.indexOf("@") + 1);
  return item === "parents" ? LINKS : isSentence(item) || isPhrase(item) ? BUILT_IN : "";
}

/** The built-in scheme's answer is one label; every other's is a list. @param {Scheme} scheme @param {string[]} ids */
export const answerOf = (scheme, ids) => (scheme.id === BUILT_IN ? ids[0] : ids);

/** The codes that an answer stands for today, after any merge or change of label set. @param {Scheme} scheme @param {any} answer */
export function codesOf({ codes, aliases }, answer) {
  /** @type {string[]} */
  const ids = [answer ?? []].flat().map((id) => (Object.hasOwn(aliases, id) ? aliases[id] : id));
  return [...new Set(ids)].map(
    (id) => codes.find((code) => code.id === id) ?? { ...UNKNOWN, id, name: id },
  );
}

const UNKNOWN = { key: "", colour: "#808495", meaning: "", retired: true, kind: null };
