// The key sheet, the guidelines and the note.

/** @import { Editor } from "./editor.js" */
/** @import { Command } from "./keys.js" */
import { h, keycap, number, spoken } from "./dom.js";

const MAX_NOTE_LENGTH = 10_000;
/** @type {Record<string, string>} */
const SYMBOLS = {
  Up: "↑",
  Down: "↓",
  Left: "←",
  Right: "→",
  Escape: "Esc",
  PageUp: "PgUp",
  PageDown: "PgDn",
  Delete: "Del",
};

/** A modal dialog that hands the keys back when it closes. @param {Editor} editor @param {string} title @param {...Node} content */
export function showDialog(editor, title, ...content) {
  const close = h(
    "button",
    { class: "close", "aria-label": "Close", onclick: () => dialog.close() },
    "×",
  );
  const dialog = h(
    "dialog",
    {
      "aria-label": title,
      tabindex: "-1",
      // Streamlit takes letters as its own shortcuts.
      onkeydown: (/** @type {KeyboardEvent} */ event) => event.stopPropagation(),
      onmousedown: (/** @type {MouseEvent} */ event) => event.target === dialog && dialog.close(),
      onclose: () => dialog.remove(),
    },
    h("div", {}, h("h2", {}, title), ...content, close),
  );
  editor.root.append(dialog);
  editor.transcript.focus();
  dialog.showModal();
  if (!dialog.querySelector("[autofocus]")) dialog.focus();
  return dialog;
}

/** @param {Editor} editor @param {Record<string, Command[]>} commands */
export function showKeys(editor, commands) {
  const { labels, choiceKeys } = editor.setup;
  /** @type {Record<string, {keys: string[], does: string}[]>} */
  const sections = {
    ...commands,
    Letters: [
      { keys: choiceKeys, does: "The alternative on that card; Shift adds it" },
      ...labels.map(({ key, name }) => ({ keys: [key], does: spoken(name) })),
    ],
  };
  const tables = Object.entries(sections).map(([title, rows]) => {
    const entries = rows.flatMap(({ keys, does }) => [
      h("dt", {}, ...capsOf(keys)),
      h("dd", {}, does),
    ]);
    return h("section", {}, h("h3", {}, title), h("dl", {}, ...entries));
  });
  const legend = h(
    "p",
    { class: "legend" },
    "Dashed with a percentage: suggested. ≡ came with the file, or is agreed. ✓ decided by you. On a Mac, ⌘ works as Ctrl.",
  );
  const dialog = showDialog(editor, "Keys", h("div", { class: "sheet" }, ...tables), legend);
  dialog.addEventListener("keydown", ({ key }) => key === "?" && dialog.close());
}

/** @param {Editor} editor */
export function showGuidelines(editor) {
  const { guidelines, labels } = editor.setup;
  const meanings = labels.flatMap(({ key, name, meaning }) => [
    h("dt", {}, keycap(key), spoken(name)),
    h("dd", {}, meaning),
  ]);
  const text = h("p", { class: "guidelines", dir: "auto" }, guidelines);
  showDialog(editor, "Guidelines", text, h("h3", {}, "Labels"), h("dl", {}, ...meanings));
}

/** @param {Editor} editor */
export function showNote(editor) {
  const { position, decided } = editor.cursor.message;
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    save();
  };
  const attributes = {
    rows: 4,
    maxlength: MAX_NOTE_LENGTH,
    dir: "auto",
    "aria-label": "Note",
    autofocus: "",
    onkeydown,
  };
  const field = h("textarea", attributes, decided.note);
  const save = () => {
    editor.run(() => editor.edits.decide({ note: field.value.toWellFormed().trim() || null }));
    dialog.close();
  };
  const button = h(
    "p",
    { class: "buttons primary" },
    h("button", { onclick: save }, "Save", keycap("↵")),
  );
  const dialog = showDialog(editor, `Note on ${number(position)}`, field, button);
  field.selectionStart = field.value.length;
}

/** @param {string[]} keys */
function capsOf(keys) {
  const caps = keys.length > 6 ? [`${keys[0]}…${keys.length}`] : keys;
  return caps.map((key) =>
    keycap(key.replace(/\w+/g, (part) => SYMBOLS[part] ?? part).replaceAll("+", " ")),
  );
}
