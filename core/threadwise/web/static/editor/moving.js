// The commands that move the cursor or change what is shown.

/** @import { Editor } from "./editor.js" */
import { LONG_PATIENCE_MS } from "./api.js";
import { Status } from "./stream.js";

/** One sentence up or down, or one message when labels are not in play. @param {Editor} editor @param {number} direction */
export function step(editor, direction) {
  const { cursor, view, transcript } = editor;
  if (transcript.continues(direction)) return transcript.scroll(direction);
  const sentence = cursor.sentence + direction;
  if (view.sentences && cursor.sentences[sentence]) return cursor.place(cursor.position, sentence);
  const [position] = view.walk(cursor.position, direction, 1);
  if (position !== undefined) return editor.goTo(position, direction < 0 ? -1 : 0);
}

/** @param {Editor} editor @param {number} direction @param {number} count */
export function leap(editor, direction, count) {
  const position = editor.view.walk(editor.cursor.position, direction, count).at(-1);
  if (position !== undefined) return editor.goTo(position, 0);
}

/** @param {Editor} editor */
export function toFlagged(editor) {
  const { stream, cursor, view, notices } = editor;
  const position = view.next(cursor.position, (at) => stream.is(at, Status.FLAGGED));
  return position === undefined ? notices.tell("Nothing is flagged.") : editor.goTo(position);
}

/** Steps through the server's ranking, and asks for another when it runs out. @param {Editor} editor */
export function toLeastConfident(editor) {
  const { stream, cursor, view, notices } = editor;
  const open = (/** @type {{position: number, item: string}} */ { position, item }) =>
    view.shows(position) && !stream.messages.get(position)?.decided[item];
  const visit = (/** @type {Editor["doubts"]} */ doubts) => {
    editor.doubts = doubts.filter(open);
    const doubt = editor.doubts.shift();
    notices.tell(doubt ? "" : "No suggestion is left to review here.");
    return doubt && editor.goTo(doubt.position, doubt.item);
  };
  if (editor.doubts.some(open)) return visit(editor.doubts);
  notices.tell("Ranking the suggestions…");
  const query = { position: cursor.position, work: JSON.stringify(view.work) };
  editor.whenAnswered(
    () => stream.ask("doubts", query, LONG_PATIENCE_MS),
    ({ doubts }) => visit(doubts),
  );
}

/** @param {Editor} editor @param {string[]} work */
export function workOn(editor, work) {
  editor.view.choose({ work });
  editor.doubts = [];
  return editor.goTo(editor.cursor.position);
}

/** From everything to each task alone, and back. @param {Editor} editor */
export function cycleWork(editor) {
  const { stream, view } = editor;
  const next = stream.tasks[view.work.length > 1 ? 0 : stream.tasks.indexOf(view.work[0]) + 1];
  return workOn(editor, next ? [next] : stream.tasks);
}

/** Gives the next scheme or link the turn. @param {Editor} editor */
export function passTurn({ cursor }) {
  const { targets, ranked } = cursor;
  const turn = targets.findIndex(({ items }) => items[0] === ranked[0].items[0]);
  cursor.aim = targets[(turn + 1) % targets.length]?.items[0] ?? null;
}

/** @param {Editor} editor */
export function toggleAlone(editor) {
  const { stream, cursor, view } = editor;
  if (view.alone) return void (view.alone = null);
  editor.whenAnswered(
    () => stream.ask("conversation", { position: cursor.position }, LONG_PATIENCE_MS),
    ({ positions }) => {
      view.alone = new Set([...positions, ...stream.parents(cursor.position)]);
      editor.transcript.reveal();
    },
  );
}

/** @param {Editor} editor */
export function toggleNotices(editor) {
  const { cursor, view } = editor;
  view.choose({ hideNotices: !view.hideNotices });
  const nearest = view.next(cursor.position - 1, () => true);
  if (nearest !== undefined && nearest !== cursor.position) return editor.goTo(nearest);
  editor.transcript.reveal();
}

/** @param {Editor} editor */
export function toggleFolds({ view, transcript }) {
  view.choose({ unfolded: !view.unfolded });
  transcript.reveal();
}

/** Drops the selection, or failing that shows every conversation again. @param {Editor} editor */
export function escape({ cursor, view, notices }) {
  getSelection()?.removeAllRanges();
  if (!cursor.words && cursor.anchor === cursor.sentence) view.alone = null;
  cursor.place(cursor.position, cursor.sentence);
  notices.dismiss();
}
