// The commands that move the cursor or change what is shown.

/** @import { Editor } from "./editor.js" */
import { Status } from "./stream.js";
import { WORK } from "./view.js";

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
export async function toLeastConfident(editor) {
  const { stream, cursor, view, notices } = editor;
  const open = (/** @type {{position: number, item: string}} */ { position, item }) =>
    view.shows(position) && !stream.messages.get(position)?.decided[item];
  editor.doubts = editor.doubts.filter(open);
  if (!editor.doubts.length) {
    notices.tell("Ranking the suggestions…");
    await editor.outbox.flush();
    const { doubts } = await stream.ask("doubts", { position: cursor.position, work: view.work });
    editor.doubts = doubts.filter(open);
    notices.tell("");
  }
  const doubt = editor.doubts.shift();
  if (!doubt) return notices.tell("No suggestion is left to review here.");
  return editor.goTo(doubt.position, doubt.item);
}

/** @param {Editor} editor @param {(typeof WORK)[number]} [work] The next kind, if none is named. */
export function workOn(editor, work = WORK[(WORK.indexOf(editor.view.work) + 1) % WORK.length]) {
  editor.view.choose({ work });
  editor.doubts = [];
  return editor.goTo(editor.cursor.position);
}

/** @param {Editor} editor */
export async function toggleAlone(editor) {
  const { stream, cursor, view } = editor;
  if (view.alone) return void (view.alone = null);
  await editor.outbox.flush();
  const { positions } = await stream.ask("conversation", { position: cursor.position });
  view.alone = new Set([...positions, ...stream.parents(cursor.position)]);
  editor.transcript.reveal();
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
  if (!cursor.words && cursor.anchor === cursor.sentence) view.alone = null;
  cursor.place(cursor.position, cursor.sentence);
  notices.dismiss();
}
