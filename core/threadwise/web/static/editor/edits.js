// Makes, undoes and redoes edits: each shows at once and then waits in the outbox.

/** @import { Editor } from "./editor.js" */
/** @import { Change, Edit, Opening } from "./types.js" */
import { number } from "./dom.js";

/** @param {any} a @param {any} b */
export const same = (a, b) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);

export class Edits {
  /** @param {Editor} editor @param {Opening} opening */
  constructor(editor, { undo, redo }) {
    this.editor = editor;
    this.done = undo;
    this.undone = redo;
  }

  /** Decides items of one message. @param {Record<string, any>} answers Null takes one back. */
  decide(answers) {
    const { task, cursor } = this.editor;
    const { position, decided } = cursor.message;
    // Giving a verdict again is what tells the log that it still stands.
    const upset = "current" in task && task.current?.changed;
    const changes = Object.entries(answers)
      .map(([item, after]) => ({ position, item, before: decided[item] ?? null, after }))
      .filter(({ before, after }) => !same(before, after) || (after !== null && upset));
    if (changes.length) this.make(changes);
  }

  /** @param {Change[]} changes */
  make(changes) {
    this.done.push(changes);
    this.undone = [];
    return this.#send("do", changes);
  }

  undo() {
    return this.#travel("undo", this.done, this.undone);
  }

  redo() {
    return this.#travel("redo", this.undone, this.done);
  }

  /** Shows what is stored in place of an edit that was not. @param {Edit} edit @param {string} reason */
  refused(edit, reason) {
    const { editor } = this;
    const { message } = edit.changes[0];
    const here = edit.stream === editor.setup.stream && edit.task === editor.setup.task;
    const known = here && [...editor.stream.messages.values()].find(({ id }) => id === message);
    const where = known ? number(known.position) : `${message} of ${edit.stream}`;
    editor.notices.warn(`Your edit to message ${where} was not applied. ${reason}`);
    if (!known) return;
    const { position } = known;
    const elsewhere = (/** @type {Change[]} */ changes) => changes[0].position !== position;
    this.done = this.done.filter(elsewhere);
    this.undone = this.undone.filter(elsewhere);
    editor.run(() => this.#reload(position));
  }

  /** @param {"undo" | "redo"} step @param {Change[][]} from @param {Change[][]} to */
  async #travel(step, from, to) {
    const changes = from.at(-1);
    if (!changes) return this.editor.notices.tell(`Nothing to ${step}.`);
    await this.editor.goTo(changes[0].position, changes[0].item);
    from.pop();
    to.push(changes);
    const reversed = changes.map((each) => ({ ...each, before: each.after, after: each.before }));
    return this.#send(step, step === "undo" ? reversed : changes);
  }

  /** @param {Edit["step"]} step @param {Change[]} changes */
  async #send(step, changes) {
    const { stream, outbox, setup, suggestions, task } = this.editor;
    const { position } = changes[0];
    const { id, given } = stream.at(position);
    const offered = { ...stream.suggestions.get(position)?.answers, ...given };
    const named = changes.map(({ item, before, after }) => {
      const byId = (/** @type {any} */ answer) =>
        item === "parents" && answer
          ? answer.map((/** @type {number} */ parent) => stream.quote(parent).id)
          : (answer ?? null);
      const shown = byId(offered[item]);
      return { message: id, item, before: byId(before), after: byId(after), shown };
    });
    outbox.add({ stream: setup.stream, task: setup.task, step, changes: named });
    if (changes[0].item === "boundaries") {
      // Only the server knows what becomes of each person's labels.
      await this.#reload(position);
      return suggestions?.forget(position);
    }
    for (const change of changes) {
      stream.apply(change);
      if ("decided" in task) task.decided(position, change.item);
      const corrects = change.item === "parents" && !same(change.after, offered.parents);
      if (corrects) suggestions?.doubt(position);
    }
  }

  /** @param {number} position */
  async #reload(position) {
    const { stream, outbox, cursor } = this.editor;
    await outbox.flush();
    await stream.fetch(position, position + 1);
    cursor.place(cursor.position, cursor.sentence);
  }
}
