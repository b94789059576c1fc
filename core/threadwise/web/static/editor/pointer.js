// The mouse in the transcript: click to select or link, and drag over words or sentences.

/** @import { Editor } from "./editor.js" */
import { link } from "./deciding.js";
import { phraseItem } from "./items.js";
import { slice } from "./spans.js";

/** @typedef {{position: number, start: number, end: number}} Dragged */

/** @param {Editor} editor @param {HTMLElement} transcript */
export function listenForPointer(editor, transcript) {
  const { root, signal } = editor;
  // Buttons leave the focus where it is, so that Enter goes on accepting. Shift must not select text.
  root.addEventListener("mousedown", (event) => {
    if (!(event.target instanceof Element) || event.target.closest("dialog")) return;
    if (event.shiftKey || event.target.closest("button")) event.preventDefault();
  });
  // A double click's first half has moved on, so its second would decide something unread.
  const once = (/** @type {MouseEvent} */ event) => {
    const target = /** @type {Element} */ (event.target);
    const decides = target.closest(":is(.dock, .transcript, dialog) button, [role=option]");
    if (event.detail > 1 && decides) event.stopPropagation();
  };
  root.addEventListener("click", once, { capture: true });

  transcript.addEventListener("click", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const position = positionOf(target);
    const { action, parent, fold, sentence } = target.closest("button")?.dataset ?? {};
    if (fold) editor.draw();
    else if (sentence) editor.run(() => editor.goTo(position, +sentence));
    else if (action === "link") editor.run(() => link(editor, position, event.shiftKey));
    else if (action === "visit") editor.run(() => editor.goTo(Number(parent)));
  });

  // A drag may end anywhere, so it is not a click.
  transcript.addEventListener("mousedown", (down) => {
    const target = /** @type {HTMLElement} */ (down.target);
    const position = positionOf(target);
    if (down.button || target.closest("button") || Number.isNaN(position)) return;
    const { item } = /** @type {HTMLElement | null} */ (target.closest(".chip"))?.dataset ?? {};
    const { offset } =
      /** @type {HTMLElement | null} */ (target.closest(".sentence"))?.dataset ?? {};
    if (down.detail === 1) getSelection()?.removeAllRanges();
    const release = () => {
      if (down.detail > 2 && offset && editor.view.sentences) getSelection()?.removeAllRanges();
      const dragged = editor.view.sentences && draggedOver(transcript);
      if (dragged) editor.run(() => selectDragged(editor, dragged));
      else if (!editor.transcript.straySelection) {
        editor.run(() => select(editor, position, item, offset, down.shiftKey));
      }
    };
    addEventListener("mouseup", release, { once: true, signal });
  });

  const copy = (/** @type {ClipboardEvent} */ event) => {
    const { phrase, run, message } = editor.cursor;
    const spans = phrase ? [phrase] : editor.view.sentences ? run : [];
    if (!spans.length || !getSelection()?.isCollapsed || document.activeElement !== transcript)
      return;
    event.clipboardData?.setData(
      "text/plain",
      slice(message, spans[0].start, spans[spans.length - 1].end),
    );
    event.preventDefault();
  };
  document.addEventListener("copy", copy, { signal });
}

/** @param {Element} element */
const positionOf = (element) => Number(element.closest("article")?.dataset.position ?? NaN);

/**
 * @param {Editor} editor @param {number} position @param {string | undefined} item The chip's, if on one.
 * @param {string | undefined} offset The sentence's, if in one. @param {boolean} shift
 */
async function select(editor, position, item, offset, shift) {
  const { cursor, transcript } = editor;
  if (shift && position < cursor.position) return link(editor, position, true);
  const sentence = offset ? cursor.sentenceAt(position, +offset) : undefined;
  if (shift && position === cursor.position && sentence !== undefined) cursor.extendTo(sentence);
  else await editor.goTo(position, item ?? sentence);
  transcript.holdStill();
}

/** Words within one sentence are a phrase; over several, they select those. @param {Editor} editor @param {Dragged} dragged */
async function selectDragged(editor, { position, start, end }) {
  const { cursor } = editor;
  const [first, last] = [start, end - 1].map((offset) => cursor.sentenceAt(position, offset));
  await editor.goTo(position, first === last ? phraseItem({ start, end }) : first);
  if (first !== last) cursor.extendTo(last);
  getSelection()?.removeAllRanges();
  editor.transcript.holdStill();
}

/**
 * The sentences' text in the browser's own selection, in code points, if it is all of one message.
 * @param {HTMLElement} transcript @returns {Dragged | null}
 */
function draggedOver(transcript) {
  const selection = getSelection();
  if (!selection || selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  /** @type {NodeListOf<HTMLElement>} */
  const pieces = transcript.querySelectorAll(".sentence [data-start]");
  const parts = [...pieces].flatMap((piece) => {
    const node = /** @type {Text} */ (piece.firstChild);
    if (!range.intersectsNode(node)) return [];
    const from = node === range.startContainer ? range.startOffset : 0;
    const to = node === range.endContainer ? range.endOffset : node.length;
    const [start, end] = [from, to].map(
      (units) => Number(piece.dataset.start) + [...node.data.slice(0, units)].length,
    );
    return node.data.slice(from, to).trim() ? { position: positionOf(piece), start, end } : [];
  });
  const [first, last] = [parts.at(0), parts.at(-1)];
  return first && first.position === last?.position ? { ...first, end: last.end } : null;
}
