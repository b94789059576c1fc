// The commands that change the current message.

/** @import { Editor } from "./editor.js" */
/** @import { Answers, Choice } from "./types.js" */
import { isPhrase, overlap, slice, spanOf } from "./spans.js";

/** @param {string[]} items @param {any} answer @returns {Answers} */
const all = (items, answer) => Object.fromEntries(items.map((item) => [item, answer]));

/**
 * Makes an earlier message the parent and moves on, or adds or removes it and stays.
 * @param {Editor} editor @param {number | null | undefined} parent Null starts a conversation.
 * @param {boolean} toggle
 */
export function link(editor, parent, toggle) {
  const { stream, cursor, edits, notices, task, view } = editor;
  if (!view.links) return notices.tell("You are working on sentences only.");
  if (parent === undefined) return notices.tell("There is no such earlier message.");
  if (parent !== null && parent >= cursor.position) return notices.tell("A parent comes earlier.");
  if (parent === null || !toggle) {
    edits.decide({ parents: parent === null ? [] : [parent] });
    return task.advance("link");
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
  return editor.task.advance("message");
}

/** Labels the selected sentences and moves on, or the selected words. @param {Editor} editor @param {string} name */
export function label(editor, name) {
  const { cursor, edits, notices, task, view } = editor;
  if (!view.sentences) return notices.tell("You are working on links only.");
  if (!cursor.items.length) return notices.tell("This message has no sentences.");
  edits.decide({ ...all(phrasesTouched(editor), null), ...all(cursor.items, name) });
  if (!cursor.words) return task.advance("sentence");
  cursor.words = null;
}

/** Takes back the selection's labels, or failing those the link. @param {Editor} editor */
export function clear(editor) {
  const { cursor, edits, view } = editor;
  if (cursor.words) return edits.decide(all(phrasesTouched(editor), null));
  const labelled = view.sentences
    ? cursor.items.filter((item) => cursor.message.decided[item])
    : [];
  edits.decide(all(labelled.length || !view.links ? labelled : ["parents"], null));
}

/** @param {Editor} editor */
export function flag({ cursor, edits }) {
  edits.decide({ flag: cursor.message.decided.flag ? null : true });
}

/** Joins the current sentence with the next. @param {Editor} editor */
export function join(editor) {
  const { sentences, sentence, message } = editor.cursor;
  const [first, second] = sentences.slice(sentence);
  if (!second || message.blocks[message.blocks.indexOf(first) + 1] !== second) {
    return editor.notices.tell("No sentence follows directly on this one.");
  }
  return mend(editor, 2, [[first.start, second.end]]);
}

/** Starts a new sentence at the first selected word. @param {Editor} editor */
export function split(editor) {
  const { sentences, sentence, message, phrase } = editor.cursor;
  const whole = sentences[sentence];
  const head = phrase ? slice(message, whole.start, phrase.start).trimEnd() : "";
  if (!phrase || !head) {
    return editor.notices.tell(
      "First select, with → or the mouse, the word that starts the new sentence.",
    );
  }
  const halves = [
    [whole.start, whole.start + [...head].length],
    [phrase.start, whole.end],
  ];
  return mend(editor, 1, halves);
}

/** Replaces `count` sentences from the current one. @param {Editor} editor @param {number} count @param {number[][]} spans */
function mend({ cursor, edits, notices, outbox, view }, count, spans) {
  if (!view.sentences) return notices.tell("You are working on links only.");
  if (outbox.trouble) return notices.tell("Boundaries are shared, so mending needs the server.");
  const before = cursor.sentences.map(({ start, end }) => [start, end]);
  const after = before.toSpliced(cursor.sentence, count, ...spans);
  notices.tell("Sentence boundary mended for all annotators.");
  return edits.make([{ position: cursor.position, item: "boundaries", before, after }]);
}

/** The person's phrases that the selected words overlap. @param {Editor} editor */
function phrasesTouched({ cursor }) {
  const { phrase, message } = cursor;
  const own = Object.keys(message.decided).filter(isPhrase);
  return phrase ? own.filter((item) => overlap(spanOf(item), phrase)) : [];
}
