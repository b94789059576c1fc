// The bar above the transcript: what to work on, jumps, progress and whether all is saved.

/** @import { Editor } from "./editor.js" */
import { h } from "./dom.js";
import { commandOn } from "./keys.js";
import { workOn } from "./moving.js";
import { WORK } from "./view.js";

/**
 * A button that does what a key does.
 * @param {Editor} editor @param {string} key @param {...(Node | string)} content
 */
export function commandButton(editor, key, ...content) {
  const command = commandOn(key);
  const onclick = () => editor.run(() => command?.run(editor, key));
  return h("button", { title: `${command?.does} (${key})`, onclick }, ...content);
}

export class Toolbar {
  #bar = h("progress", { "aria-label": "Progress" });
  #count = h("span", { class: "count" });
  #saved = h("span", { class: "saved" });
  #trouble = h("span", { class: "unseen", role: "alert" });

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const annotating = editor.setup.task === "annotate";
    const button = (/** @type {string} */ text, /** @type {string} */ key) =>
      commandButton(editor, key, text);
    const group = (/** @type {string} */ name, /** @type {(Node | false)[]} */ ...parts) =>
      h("div", { class: "group", role: "group", "aria-label": name }, ...parts);
    this.work = WORK.map((work) => {
      const onclick = () => editor.run(() => workOn(editor, work));
      return h(
        "button",
        { title: "Shift+M switches", onclick },
        work[0].toUpperCase() + work.slice(1),
      );
    });
    this.alone = button("Conversation", "Shift+C");
    this.folds = button("Quotes", "Shift+Q");
    this.notices = button("Notices", "Shift+H");
    this.undo = button("Undo", "Ctrl+Z");
    this.redo = button("Redo", "Ctrl+Shift+Z");
    const switcher = annotating && group("Work on", ...this.work);
    if (switcher) switcher.classList.add("switch");
    this.element = h(
      "div",
      { class: "tools" },
      switcher,
      group(
        "Jump to",
        h("span", { class: "caption" }, "Next"),
        button(annotating ? "Unreviewed" : "Open dispute", "Shift+U"),
        annotating && button("Unsure", "Shift+L"),
        button("Flagged", "Shift+G"),
      ),
      group(
        "Show",
        h("span", { class: "caption" }, "Show"),
        this.alone,
        editor.compact ? this.notices : this.folds,
      ),
      group("History", this.undo, this.redo),
      group(
        "Help",
        button("Search", "Ctrl+F"),
        button("Guidelines", "Shift+I"),
        button("Keys", "?"),
      ),
      h("div", { class: "standing" }, this.#bar, this.#count, this.#saved, this.#trouble),
    );
  }

  draw() {
    const { view, edits, task } = this.editor;
    this.work.forEach((button, index) => (button.ariaPressed = String(WORK[index] === view.work)));
    this.alone.ariaPressed = String(view.alone !== null);
    this.folds.ariaPressed = String(view.unfolded);
    this.notices.ariaPressed = String(!view.hideNotices);
    this.undo.disabled = !edits.done.length;
    this.redo.disabled = !edits.undone.length;
    const { done, total } = task.progress();
    Object.assign(this.#bar, { max: total || 1, value: total ? done : 1 });
    this.#count.textContent = `${done.toLocaleString()} of ${total.toLocaleString()} ${task.unit}`;
    this.drawSaved();
  }

  /** "Saved" means that the server has every edit on disk. */
  drawSaved() {
    const { pending, trouble, durable } = this.editor.outbox;
    const kept = durable
      ? "Your edits are kept in this browser"
      : "Keep this tab open: your edits are held only here";
    const [state, text] = !pending.length
      ? ["saved", "✓ Saved"]
      : trouble
        ? ["unsaved", `⚠ ${pending.length} not saved`]
        : ["saving", "Saving…"];
    const detail = state === "unsaved" ? `${trouble} ${kept} and will be sent again.` : "";
    this.#saved.dataset.state = state;
    this.#saved.textContent = text;
    if (this.#trouble.textContent !== detail) this.#trouble.textContent = detail;
    this.#trouble.className = detail ? "trouble" : "unseen";
  }
}
