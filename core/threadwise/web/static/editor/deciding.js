// The commands that change the current message.

/** @import { Editor } from "./editor.js" */
/** @import { Answers, Choice, Code, Scheme, Target } from "./types.js" */
import { answerOf, BUILT_IN, isPhrase, parentOf } from "./items.js";
import { overlap } from "./spans.js";
import { Status } from "./stream.js";

/** @param {string[]} items @param {any} answer @returns {Answers} */
const all = (items, answer) => Object.fromEntries(items.map((item) => [item, answer]));

/**
 * Makes an earlier message the parent and moves on, or adds or removes it and stays.
 * @param {Editor} editor @param {number | null | undefined} parent Null starts a conversation.
 * @param {boolean} toggle
 */
export function link(editor, parent, toggle) {
  const { stream, cursor, edits, notices, task, view } = editor;
  if (!view.links) return notices.tell("You are not working on links.");
  if (parent === undefined) return notices.tell("There is no such earlier message.");
  if (parent !== null && parent >= cursor.position) return notices.tell("A parent comes earlier.");
  if (parent === null || !toggle) {
    edits.decide({ parents: parent === null ? [] : [parent] });
    return task.advance("parents");
  }
  const parents = new Set(stream.parents(cursor.position));
  if (!parents.delete(parent)) parents.add(parent);
  edits.decide({ parents: [...parents].sort((a, b) => a - b) });
}

/** Gives the answer on a card. @param {Editor} editor @param {Choice} choice @param {boolean} toggle */
export function choose(editor, { answers }, toggle) {
  if (answers.parents?.length < 2) return link(editor, answers.parents[0] ?? null, toggle);
  const phrases = Object.keys(answers).some(isPhrase);
  const replaced = Object.keys(editor.cursor.message.decided).filter(isPhrase);
  editor.edits.decide({ ...all(phrases ? replaced : [], null), ...answers });
  return editor.task.advance(Object.keys(answers)[0]);
}

/**
 * Gives a code and moves on, or where an item may have several, turns it on or off and stays.
 * @param {Editor} editor @param {Scheme} scheme @param {Code | null} code Null says that none applies.
 */
export function give(editor, scheme, code) {
  const { stream, cursor, edits, notices, task } = editor;
  const target = cursor.ranked.find((each) => each.scheme === scheme);
  if (!target) return notices.tell(whyNoTarget(editor, scheme));
  if (scheme.unit === "sentence" && editor.transcript.straySelection) {
    return notices.tell("Select words or sentences within one message.");
  }
  const toggles = scheme.several && code !== null;
  const before = target.items.map((item) => stream.coded(cursor.position, item).codes);
  const everywhere = before.every((codes) => code && codes.includes(code));
  const answers = target.items.map((item, index) => {
    const others = toggles ? before[index].filter((each) => each !== code) : [];
    const codes = code && !(toggles && everywhere) ? [...others, code] : others;
    return [item, answerOf(scheme, codes.map(({ id }) => id).sort())];
  });
  const replaced = scheme.id === BUILT_IN ? phrasesTouched(editor) : [];
  edits.decide({
    ...all(replaced, null),
    ...linkUnder(editor, target),
    ...Object.fromEntries(answers),
  });
  if (isPhrase(target.items[0])) cursor.words = null;
  else if (toggles) cursor.aim = target.items[0];
  else return task.advance(target.items[0]);
}

/** @param {Editor} editor */
export function giveNone(editor) {
  const target = editor.cursor.ranked.find(({ scheme }) => scheme.id !== BUILT_IN);
  if (target) return give(editor, target.scheme, null);
  editor.notices.tell("That is for the codes of a project's own schemes.");
}

/** Whoever gives a link its type has drawn that link. @param {Editor} editor @param {Target} target @returns {Answers} */
export function linkUnder({ stream, cursor }, { scheme }) {
  const draws = scheme.unit === "link" && stream.annotating;
  return draws ? { parents: stream.parents(cursor.position) } : {};
}

/** Takes back the codes that have the turn, else any others, else the link. @param {Editor} editor */
export function clear(editor) {
  const { cursor, edits, view } = editor;
  if (cursor.words) return edits.decide(all(phrasesTouched(editor), null));
  const decided = cursor.ranked.map(({ items }) =>
    items.filter((item) => cursor.message.decided[item]),
  );
  edits.decide(all(decided.find(({ length }) => length) ?? (view.links ? ["parents"] : []), null));
}

/** The withdrawal of the types of links that these answers remove. @param {Answers} decided @param {Answers} answers */
export function orphanedBy(decided, answers) {
  if (!("parents" in answers)) return {};
  const parents = [null, ...(answers.parents ?? [])];
  return all(
    Object.keys(decided).filter((item) => !parents.includes(parentOf(item))),
    null,
  );
}

/** @param {Editor} editor */
export function flag({ cursor, edits }) {
  edits.decide({ flag: cursor.message.decided.flag ? null : true });
}

/** @param {Editor} editor @param {Scheme} scheme */
function whyNoTarget({ stream, cursor }, { unit, name }) {
  if (unit !== "sentence" && stream.is(cursor.position, Status.NOTICE))
    return "A notice takes no codes.";
  if (unit === "link") return `${name} is for links: pick a parent first.`;
  return cursor.words
    ? `${name} is for whole sentences. Esc drops the words.`
    : "This message has no sentences.";
}

/** The person's phrases that the selected words overlap. @param {Editor} editor */
function phrasesTouched({ stream, cursor }) {
  const { phrase, message, position } = cursor;
  const touched = stream.phrases(position).filter((each) => phrase && overlap(each, phrase));
  return touched.map(({ item }) => item).filter((item) => message.decided[item]);
}
