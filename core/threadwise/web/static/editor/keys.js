// The key map. Plain letters belong to labels and alternatives, so commands take Shift.

/** @import { Editor } from "./editor.js" */
import { choose, clear, flag, join, label, link, split } from "./deciding.js";
import { showGuidelines, showKeys, showNote } from "./dialogs.js";
import * as moving from "./moving.js";

/**
 * @typedef {object} Command
 * @property {string[]} keys
 * @property {string} does
 * @property {(editor: Editor, key: string) => unknown} run
 * @property {boolean} [repeats] Holding the key repeats it. Decisions never do.
 */

const BACK = [..."123456789"];
const up = (/** @type {string} */ key) => (/Up|Left|Home/.test(key) ? -1 : 1);

/** @type {Record<string, Command[]>} */
// prettier-ignore
export const COMMANDS = {
  Decide: [
    { keys: ["Enter"], does: "Accept the whole message and move on", run: (e) => e.task.accept(true) },
    { keys: ["Space"], does: "Accept the selected sentences, then the link", run: (e) => e.task.accept(false) },
    { keys: BACK, does: "Reply to the message that many back", run: (e, key) => link(e, e.recent()[+key - 1], false) },
    { keys: BACK.map((digit) => `Shift+${digit}`), does: "Add or remove a further parent", run: (e, key) => link(e, e.recent()[+key.slice(-1) - 1], true) },
    { keys: ["0"], does: "Start a conversation", run: (e) => link(e, null, false) },
    { keys: ["/"], does: "Find any earlier message to reply to", run: (e) => e.finder.open("parent") },
    { keys: ["Backspace", "Delete"], does: "Take back the label, then the link", run: clear },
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
    { keys: ["Shift+M"], does: "Work on both, links or sentences", run: (e) => moving.workOn(e) },
    { keys: ["Shift+C"], does: "This conversation alone", run: moving.toggleAlone },
    { keys: ["Shift+Q"], does: "Unfold quotes and signatures", run: moving.toggleFolds },
    { keys: ["Shift+H"], does: "Hide notices", run: moving.toggleNotices },
    { keys: ["Shift+I"], does: "Guidelines", run: showGuidelines },
    { keys: ["?"], does: "This key sheet", run: (e) => showKeys(e, COMMANDS) },
  ],
};

/** @param {string} key */
export const commandOn = (key) =>
  Object.values(COMMANDS)
    .flat()
    .find(({ keys }) => keys.includes(key));

/** Takes keys wherever the focus is, since Streamlit's dialogs steal it. @param {Editor} editor */
export function listenForKeys(editor) {
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (!editor.root.isConnected || belongsToControl(event)) return;
    const key = chord(event);
    const command = commandOn(key);
    const letter = /^(Shift\+)?(.)$/.exec(key);
    if (!command && !letter) return;
    // Stopped here, a letter cannot reach Streamlit's own shortcuts.
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat && !command?.repeats) return;
    if (command) editor.run(() => command.run(editor, key));
    else if (letter) editor.run(() => pressLetter(editor, letter[2].toLowerCase(), !!letter[1]));
  };
  addEventListener("keydown", onKey, { capture: true, signal: editor.signal });
}

/** @param {Editor} editor @param {string} letter @param {boolean} shift */
function pressLetter(editor, letter, shift) {
  const choice = editor.task.choices().find(({ key }) => key === letter);
  if (choice) return choose(editor, choice, shift);
  const picked = editor.setup.labels.find(({ key }) => key === letter);
  if (picked && !shift) return label(editor, picked.name);
}

/** A key's name in the table, the same on any keyboard layout. @param {KeyboardEvent} event */
function chord({ key, code, shiftKey, ctrlKey, metaKey, altKey }) {
  const latin = /^[^\0-\x7f]$/.test(key) ? /^Key(.)$/.exec(code)?.[1] : undefined;
  const digit = "/?".includes(key) ? undefined : /^Digit(.)$/.exec(code)?.[1];
  const name = digit ?? latin ?? (key === " " ? "Space" : key.replace("Arrow", ""));
  const shift = shiftKey && !/^[^a-z\d]$/i.test(name);
  const held = `${altKey ? "Alt+" : ""}${ctrlKey || metaKey ? "Ctrl+" : ""}${shift ? "Shift+" : ""}`;
  return held + (name.length === 1 ? name.toUpperCase() : name);
}

/** Fields, menus and dialogs keep their keys, and a focused button its own. @param {KeyboardEvent} event */
function belongsToControl(event) {
  const [target] = event.composedPath();
  if (!(target instanceof Element) || event.isComposing) return event.isComposing;
  if (target.closest("input, textarea, select, dialog, [role=listbox], [role=menu]")) return true;
  const presses = event.key === "Enter" || event.key === " ";
  return presses && target.matches(":is(button, a):focus-visible:not([role=dialog] *)");
}
