// Breaking and joining sentences.

/** @import { Editor } from "./editor.js" */
/** @import { Answers, Block, Message } from "./types.js" */
import { isSentence, sentenceItem, taskOf } from "./items.js";
import { overlap, sentencesOf, slice } from "./spans.js";

/** Joins the current sentence with the next. @param {Editor} editor */
export function join(editor) {
  const { sentences, sentence, message } = editor.cursor;
  const [first, second] = sentences.slice(sentence, sentence + 2);
  if (!second || message.blocks[message.blocks.indexOf(first) + 1] !== second) {
    return editor.notices.tell("No sentence follows directly on this one.");
  }
  mend(editor, 2, [[first.start, second.end]]);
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
  mend(editor, 1, halves);
}

/**
 * The message with other sentences, to work on until the server's own arrives.
 * @param {Message} message @param {number[][]} spans @returns {Message}
 */
export function recut(message, spans) {
  const old = sentencesOf(message);
  const byStart = new Map(old.map((block) => [block.start, block]));
  /** The new sentences, each with those that it is cut from. @type {Map<Block, Block[]>} */
  const sources = new Map();
  const sentences = spans.map(([start, end], index) => {
    const kept = byStart.get(start);
    if (kept?.end === end) return kept;
    const parts = old.filter((block) => overlap(block, { start, end }));
    const gap = kept?.gap ?? (spans[index - 1]?.[1] === start ? "" : " ");
    const block = { ...parts[0], start, end, gap };
    sources.set(block, parts);
    return block;
  });
  const others = message.blocks.filter(({ kind }) => kind !== "sentence");
  return {
    ...message,
    blocks: [...others, ...sentences].sort((a, b) => a.start - b.start),
    decided: carried(message.decided, sources),
    given: carried(message.given, sources),
  };
}

/** A new sentence has the answer that all of its text had. @param {Answers} answers @param {Map<Block, Block[]>} sources */
function carried(answers, sources) {
  const after = { ...answers };
  for (const task of new Set(Object.keys(answers).filter(isSentence).map(taskOf))) {
    for (const [block, parts] of sources) {
      const items = parts.map((part) => sentenceItem(task, part));
      const alike = items.every((item) => `${answers[item]}` === `${answers[items[0]]}`);
      for (const item of items) delete after[item];
      if (alike && answers[items[0]]) after[sentenceItem(task, block)] = answers[items[0]];
    }
  }
  return after;
}

/** Replaces `count` sentences from the current one. @param {Editor} editor @param {number} count @param {number[][]} spans */
function mend({ cursor, edits, notices, view }, count, spans) {
  if (!view.sentences) return notices.tell("You are not working on sentences.");
  const before = cursor.sentences.map(({ start, end }) => [start, end]);
  const after = before.toSpliced(cursor.sentence, count, ...spans);
  notices.tell("Boundaries are shared: once saved, this mend holds for everyone.");
  edits.make([{ position: cursor.position, item: "boundaries", before, after }]);
}
