// The key map. Plain letters belong to codes and alternatives, so commands take Shift.
// Where a code has the capital too, Alt stands in for that Shift.

/** @import { Editor } from "./editor.js" */
import { choose, clear, flag, give, giveNone, link } from "./deciding.js";
import { showGuidelines, showKeys, showNote } from "./dialogs.js";
import { composing } from "./dom.js";
import { join, split } from "./mending.js";
import * as moving from "./moving.js";

/**
 * @typedef {object} Command
 * @property {string[]} keys
 * @property {string} does
 * @property {(editor: Editor, key: string) => unknown} run
 * @property {boolean} [repeats] Holding the key repeats it. Decisions never do.
 * @property {boolean} [ownSchemes] It is of use only in a project that has some.
 */

const BACK = [..."123456789"];
const up = (/** @type {string} */ key) => (/Up|Left|Home/.test(key) ? -1 : 1);

/** @type {Record<string, Command[]>} */
// prettier-ignore
export const COMMANDS = {
  Decide: [
    { keys: ["Enter"], does: "Accept the whole message and move on", run: (e) => e.task.accept(true) },
    { keys: ["Space"], does: "Accept what has the turn, then the rest", run: (e) => e.task.accept(false) },
    { keys: BACK, does: "Reply to the message that many back", run: (e, key) => link(e, e.recent()[+key - 1], false) },
    { keys: BACK.map((digit) => `Shift+${digit}`), does: "Add or remove a further parent", run: (e, key) => link(e, e.recent()[+key.slice(-1) - 1], true) },
    { keys: BACK.map((digit) => `Alt+${digit}`), does: "The same, where digits need Shift", run: (e, key) => link(e, e.recent()[+key.slice(-1) - 1], true) },
    { keys: ["0"], does: "Start a conversation", run: (e) => link(e, null, false) },
    { keys: ["/", "Shift+P"], does: "Find any earlier message to reply to", run: (e) => e.finder.open("parent") },
    { keys: ["Shift+X"], does: "No code applies", ownSchemes: true, run: giveNone },
    { keys: ["Shift+K"], does: "Give the next scheme or link the turn", ownSchemes: true, run: moving.passTurn },
    { keys: ["Backspace", "Delete"], does: "Take back the code, then the link", run: clear },
    { keys: ["Ctrl+Z"], does: "Undo", run: (e) => e.edits.undo() },
    { keys: ["Ctrl+Shift+Z", "Ctrl+Y"], does: "Redo", run: (e) => e.edits.redo() },
    { keys: ["Shift+F"], does: "Flag the message", run: flag },
    { keys: ["Shift+N"], does: "Write a note", run: showNote },
  ],
  Select: [
    { keys: ["Up", "Down"], does: "Previous or next sentence or message", repeats: true, run: (e, key) => moving.step(e, up(key)) },
    { keys: ["Shift+Up", "Shift+Down"], does: "Select several sentences", repeats: true, run: (e, key) => e.cursor.extendTo(e.cursor.sentence + up(key)) },
    { keys: ["Left", "Right"], does: "Select a word", repeats: true, run: (e, key) => e.view.sentences && e.cursor.stepWord(up(key), false) },
    { keys: ["Shift+Left", "Shift+Right"], does: "Select a phrase", repeats: true, run: (e, key) => e.view.sentences && e.cursor.stepWord(up(key), true) },
    { keys: ["Shift+B"], does: "Break the sentence before the selected word", run: split },
    { keys: ["Shift+J"], does: "Join the sentence with the next", run: join },
    { keys: ["Escape"], does: "Drop the selection", run: moving.escape },
  ],
  Jump: [
    { keys: ["Shift+U"], does: "Next unreviewed", repeats: true, run: (e) => e.goToOpen() },
    { keys: ["Shift+L"], does: "Least confident", run: moving.toLeastConfident },
    { keys: ["Shift+G"], does: "Next flagged", repeats: true, run: moving.toFlagged },
    { keys: ["Ctrl+F"], does: "Search the stream", run: (e) => e.finder.open("anywhere") },
    { keys: ["PageUp", "PageDown"], does: "Ten chat lines, or one post", repeats: true, run: (e, key) => moving.leap(e, up(key), e.compact ? 10 : 1) },
    { keys: ["Alt+Up", "Alt+Down"], does: "Scroll, and keep the selection", repeats: true, run: (e, key) => e.transcript.scroll(up(key)) },
    { keys: ["Home", "End"], does: "First or last message", run: (e, key) => moving.leap(e, up(key), Infinity) },
  ],
  Show: [
    { keys: ["Shift+M"], does: "Work on everything, or on one task", run: moving.cycleWork },
    { keys: ["Shift+C"], does: "This conversation alone", run: moving.toggleAlone },
    { keys: ["Shift+Q"], does: "Unfold quotes and signatures", run: moving.toggleFolds },
    { keys: ["Shift+H"], does: "Hide notices", run: moving.toggleNotices },
    { keys: ["Shift+I"], does: "Guidelines, and what the codes mean", run: showGuidelines },
    { keys: ["?", "F1"], does: "This key sheet", run: (e) => showKeys(e, COMMANDS) },
  ],
};

/** @param {string} key */
export const commandOn = (key) =>
  Object.values(COMMANDS)
    .flat()
    .find(({ keys }) => keys.includes(key));

/** Takes the keys that are meant for the editor. @param {Editor} editor */
export function listenForKeys(editor) {
  const { root, signal, finder, notices, transcript } = editor;
  /** Whether the person was last typing in a field of the page, which may since have lost the focus. */
  let away = false;
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (!root.isConnected || composing(event)) return;
    if (finder.isOpen) return finder.focus();
    if (root.querySelector("dialog[open]") || belongsToControl(event)) return;
    if (away && event.key === "Escape") return transcript.focus();
    if (away) return notices.tell("Click the transcript, or press Esc, to use the keys.");
    const key = chord(event);
    const command = commandOn(
      editor.view.capitals.has(key) ? "" : key.replace(/^Alt(?=\+[A-Z]$)/, "Shift"),
    );
    const letter = /^(Shift\+)?(.)$/u.exec(key);
    if (!command && !letter) return;
    // Stopped here, a letter cannot reach Streamlit's own shortcuts.
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat && !command?.repeats) return;
    if (command) editor.run(() => command.run(editor, key));
    else if (letter) editor.run(() => pressLetter(editor, letter[2].toLowerCase(), !!letter[1]));
  };
  const onFocus = (/** @type {FocusEvent} */ { target }) => {
    if (!(target instanceof Element)) return;
    away = !root.contains(target) && (away || target.matches("input, textarea"));
  };
  addEventListener("keydown", onKey, { capture: true, signal });
  addEventListener("focusin", onFocus, { signal });
  addEventListener("pointerdown", () => (away = false), { capture: true, signal });
}

/** @param {Editor} editor @param {string} letter @param {boolean} shift */
function pressLetter(editor, letter, shift) {
  const { cursor, view, task } = editor;
  const choice = task.choices().find(({ key }) => key === letter);
  if (choice) return choose(editor, choice, shift);
  const typed = shift ? letter.toUpperCase() : letter;
  for (const scheme of [...cursor.ranked.map(({ scheme }) => scheme), ...view.schemes]) {
    const code = scheme.codes.find(({ key, retired }) => key === typed && !retired);
    if (code) return give(editor, scheme, code);
  }
}

/** @type {Record<string, string>} */
const MARKS = { Comma: ",", Period: ".", Semicolon: ";", BracketLeft: "[", BracketRight: "]" };

/**
 * A key's name in the table, on any keyboard layout.
 *
 * The top row counts as digits whatever it types, and a Shift that a digit or a mark needs does not
 * count. A letter of another alphabet is named after the Latin one that shares its key.
 * @param {KeyboardEvent} event
 */
function chord(event) {
  const { key, code, shiftKey, ctrlKey, metaKey, altKey } = event;
  const option = altKey && !ctrlKey;
  if (event.getModifierState("AltGraph") && !option) return "";
  const typesDigit = /^\d$/.test(key);
  const digit = typesDigit ? key : /^Digit(.)$/.exec(code)?.[1];
  const latin = /^[^\0-\x7f]$/.test(key) ? (/^Key(.)$/.exec(code)?.[1] ?? MARKS[code]) : undefined;
  const name = digit ?? latin ?? (key === " " ? "Space" : key.replace("Arrow", ""));
  const needed = digit ? typesDigit || altKey : !latin && /^\P{L}$/u.test(name);
  const shift = shiftKey && !needed;
  const held = `${altKey ? "Alt+" : ""}${ctrlKey || metaKey ? "Ctrl+" : ""}${shift ? "Shift+" : ""}`;
  return held + (name.length === 1 ? name.toUpperCase() : name);
}

/** Fields, menus and dialogs keep their keys, and a focused button its own. @param {KeyboardEvent} event */
function belongsToControl(event) {
  const [target] = event.composedPath();
  if (!(target instanceof Element)) return false;
  if (target.closest("input, textarea, select, [role=dialog], [role=listbox], [role=menu]"))
    return true;
  const presses = event.key === "Enter" || event.key === " ";
  return presses && target.matches(":is(button, a):focus-visible");
}
