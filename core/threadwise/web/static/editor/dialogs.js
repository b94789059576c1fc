// The key sheet, the guidelines and the note.

/** @import { Editor } from "./editor.js" */
/** @import { Command } from "./keys.js" */
import { coloured, composing, h, keycap, number } from "./dom.js";
import { BUILT_IN, LINKS } from "./items.js";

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
  const { schemes, choiceKeys, capitals } = editor.view;
  const own = editor.stream.tasks.some((task) => task !== LINKS && task !== BUILT_IN);
  /** @type {[string, {keys: string[], does: string, ownSchemes?: boolean}[]][]} */
  const sections = Object.entries(commands).map(([title, rows]) => [
    title,
    rows.map((row) => ({
      ...row,
      keys: row.keys.map((key) => (capitals.has(key) ? key.replace("Shift", "Alt") : key)),
    })),
  ]);
  sections.push([
    "Cards",
    [{ keys: choiceKeys, does: "The alternative on that card; Shift adds it" }],
  ]);
  for (const { name, codes } of schemes) {
    const keyed = codes.filter(({ key, retired }) => key && !retired);
    sections.push([name, keyed.map(({ key, name }) => ({ keys: [key], does: name }))]);
  }
  const tables = sections.map(([title, all]) => {
    const rows = all.filter(({ ownSchemes }) => own || !ownSchemes);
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
  const meanings = [...editor.stream.schemes.values()].flatMap(({ name, codes }) => {
    const rows = codes
      .filter(({ retired }) => !retired)
      .flatMap((code) => [
        coloured(h("dt", { class: "swatched" }, code.key && keycap(code.key), code.name), code),
        h("dd", { dir: "auto" }, code.meaning),
      ]);
    return [h("h3", {}, name), h("dl", {}, ...rows)];
  });
  const text = h("p", { class: "guidelines", dir: "auto" }, editor.guidelines);
  showDialog(editor, "Guidelines", text, ...meanings);
}

/** What is typed is kept however the dialog or the page closes, unless it is by Esc. @param {Editor} editor */
export function showNote(editor) {
  const { position, decided } = editor.cursor.message;
  const open = new AbortController();
  const save = () => {
    if (open.signal.aborted) return;
    open.abort();
    editor.edits.decide({ note: field.value.toWellFormed().trim() || null }, position);
    dialog.close();
    editor.draw();
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter" || event.shiftKey || composing(event)) return;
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
  const help = h(
    "span",
    { class: "help" },
    keycap("Shift ↵"),
    "new line ",
    keycap("Esc"),
    "discard",
  );
  const button = h("button", { onclick: save }, "Save", keycap("↵"));
  const footer = h("p", { class: "buttons primary" }, help, button);
  const dialog = showDialog(editor, `Note on ${number(position)}`, field, footer);
  field.selectionStart = field.value.length;
  dialog.addEventListener("cancel", () => open.abort());
  dialog.addEventListener("close", save);
  addEventListener("pagehide", save, open);
  editor.signal.addEventListener("abort", save, open);
}

/** @param {string[]} keys */
function capsOf(keys) {
  const caps = keys.length > 6 ? [`${keys[0]}…${keys.length}`] : keys;
  return caps.map((key) =>
    keycap(key.replace(/\w+/g, (part) => SYMBOLS[part] ?? part).replaceAll("+", " ")),
  );
}
