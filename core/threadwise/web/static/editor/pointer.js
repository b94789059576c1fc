// The mouse in the transcript: click to select or link, and select words to label them.

/** @import { Editor } from "./editor.js" */
import { link } from "./deciding.js";
import { sentenceItem, slice } from "./spans.js";

/** @param {Editor} editor @param {HTMLElement} transcript */
export function listenForPointer(editor, transcript) {
  // Buttons leave the focus where it is, so that Enter goes on accepting. Shift must not select text.
  const keepFocus = (/** @type {MouseEvent} */ event) => {
    if (!(event.target instanceof Element) || event.target.closest("dialog")) return;
    if (event.shiftKey || event.target.closest("button")) event.preventDefault();
  };
  editor.root.addEventListener("mousedown", keepFocus);

  transcript.addEventListener("click", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const position = Number(target.closest("article")?.dataset.position ?? NaN);
    if (Number.isNaN(position)) return;
    const { action, parent, fold } = target.closest("button")?.dataset ?? {};
    const words = selectedWords();
    if (fold) editor.draw();
    else if (action === "link") editor.run(() => link(editor, position, event.shiftKey));
    else if (action === "visit") editor.run(() => editor.goTo(Number(parent)));
    else if (words && editor.view.sentences) editor.run(() => selectWords(editor, words));
    else if (getSelection()?.isCollapsed !== false) {
      const item = /** @type {HTMLElement | null} */ (target.closest(".sentence"))?.dataset.item;
      editor.run(() => select(editor, position, item, event.shiftKey));
    }
  });

  const copy = (/** @type {ClipboardEvent} */ event) => {
    const { phrase, message } = editor.cursor;
    if (!phrase || !getSelection()?.isCollapsed || document.activeElement !== transcript) return;
    event.clipboardData?.setData("text/plain", slice(message, phrase.start, phrase.end));
    event.preventDefault();
  };
  document.addEventListener("copy", copy, { signal: editor.signal });
}

/** @param {Editor} editor @param {number} position @param {string | undefined} item @param {boolean} shift */
async function select(editor, position, item, shift) {
  const { cursor, transcript } = editor;
  if (shift && position < cursor.position) return link(editor, position, true);
  if (shift && position === cursor.position && item) {
    cursor.extendTo(cursor.sentences.map(sentenceItem).indexOf(item));
  } else await editor.goTo(position, item);
  transcript.holdStill();
}

/** @param {Editor} editor @param {{position: number, start: number, end: number}} words */
async function selectWords(editor, words) {
  await editor.goTo(words.position, `phrase:${words.start}-${words.end}`);
  getSelection()?.removeAllRanges();
  editor.transcript.holdStill();
}

/** The browser's own selection in code points, if it lies within one sentence. */
function selectedWords() {
  const selection = getSelection();
  if (!selection || selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const [first, last] = [range.startContainer, range.endContainer].map((node) =>
    node instanceof Text ? node.parentElement : null,
  );
  const sentence = first?.closest(".sentence");
  if (!first?.dataset.start || !last?.dataset.start || !sentence?.contains(last)) return null;
  /** @param {HTMLElement} piece @param {number} units */
  const offset = (piece, units) =>
    Number(piece.dataset.start) + [...(piece.textContent ?? "").slice(0, units)].length;
  const position = Number(sentence.closest("article")?.dataset.position);
  return { position, start: offset(first, range.startOffset), end: offset(last, range.endOffset) };
}
