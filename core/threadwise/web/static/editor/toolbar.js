// The bar above the transcript: what to work on, jumps, progress and whether all is saved.

/** @import { Editor } from "./editor.js" */
import { h } from "./dom.js";
import { commandOn } from "./keys.js";
import { BUILT_IN } from "./items.js";
import { workOn } from "./moving.js";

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

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const annotating = editor.setup.task === "annotate";
    const button = (/** @type {string} */ text, /** @type {string} */ key) =>
      commandButton(editor, key, text);
    const group = (/** @type {string} */ name, /** @type {(Node | false)[]} */ ...parts) =>
      h("div", { class: "group", role: "group", "aria-label": name }, ...parts);
    const { tasks, schemes } = editor.stream;
    const option = (/** @type {string} */ text, /** @type {() => string[]} */ work) => {
      const onclick = () => editor.run(() => workOn(editor, work()));
      return h("button", { title: "Shift+M switches", onclick }, text);
    };
    const titleOf = (/** @type {string} */ task) =>
      task === BUILT_IN ? "Sentences" : (schemes.get(task)?.name ?? "Links");
    this.work = [
      option(tasks.length > 2 ? "All" : "Both", () => tasks),
      ...tasks.map((task) => option(titleOf(task), () => this.#picked(task))),
    ];
    this.alone = button("Conversation", "Shift+C");
    this.folds = button("Quotes", "Shift+Q");
    this.notices = button("Notices", "Shift+H");
    this.undo = button("Undo", "Ctrl+Z");
    this.redo = button("Redo", "Ctrl+Shift+Z");
    const switcher = annotating && tasks.length > 1 && group("Work on", ...this.work);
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
      h("div", { class: "standing" }, this.#bar, this.#count, this.#saved),
    );
  }

  draw() {
    const { stream, view, edits, task } = this.editor;
    const all = view.work.length === stream.tasks.length;
    const pressed = [all, ...stream.tasks.map((task) => !all && view.work.includes(task))];
    this.work.forEach((button, index) => (button.ariaPressed = String(pressed[index])));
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

  drawSaved() {
    const [state, text] = this.#saving();
    if (text !== this.#saved.textContent)
      [this.#saved.dataset.state, this.#saved.textContent] = [state, text];
  }

  /** "Saved" means that the server has on disk what every key so far did. */
  #saving() {
    const { outbox, stream, edits, waiting } = this.editor;
    const { pending, trouble } = outbox;
    if (stream.deleted) return ["unsaved", "⚠ Stream deleted"];
    if (pending.length && trouble) return ["unsaved", `⚠ ${pending.length} not saved`];
    if (waiting) return ["saving", "Waiting…"];
    if (pending.length) return ["saving", "Saving…"];
    return edits.refused ? ["unsaved", "⚠ Not applied"] : ["saved", "✓ Saved"];
  }

  /** A click picks a task alone. Among more than two, further clicks add and remove. @param {string} task */
  #picked(task) {
    const { stream, view } = this.editor;
    if (stream.tasks.length <= 2 || view.work.length === stream.tasks.length) return [task];
    const others = view.work.filter((each) => each !== task);
    return view.work.includes(task) && others.length ? others : [...others, task];
  }
}
