// Makes, undoes and redoes edits: each shows at once and then waits in the outbox.

/** @import { Editor } from "./editor.js" */
/** @import { Numbered } from "./outbox.js" */
/** @import { Answers, Change, Edit, Message, Opening } from "./types.js" */
import { orphanedBy } from "./deciding.js";
import { number } from "./dom.js";
import { isSentence, parentOf, taskOf } from "./items.js";
import { recut } from "./mending.js";

/** @param {any} a @param {any} b */
export const same = (a, b) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);

export class Edits {
  /** Whether the server turned down the latest edit. */
  refused = false;
  /** Messages of which the server knows better, to be fetched once nothing is waiting. @type {Set<number>} */
  #outdated = new Set();
  #made = 0;
  #renewing = false;
  /** The edits that show on screen. @type {WeakSet<Edit["changes"]>} */
  #shown = new WeakSet();

  /** @param {Editor} editor @param {Opening} opening */
  constructor(editor, { undo, redo }) {
    this.editor = editor;
    this.done = undo;
    this.undone = redo;
  }

  /** Decides items of one message. @param {Answers} answers Null takes one back. */
  decide(answers, position = this.editor.cursor.position) {
    const { task, stream } = this.editor;
    const { decided } = stream.at(position);
    // Giving a verdict again is what tells the log that it still stands.
    const upset = "current" in task && task.current?.changed;
    const changes = Object.entries({ ...answers, ...orphanedBy(decided, answers) })
      .map(([item, after]) => ({ position, item, before: decided[item] ?? null, after }))
      .filter(({ before, after }) => !same(before, after) || (after !== null && upset));
    if (changes.length) this.make(changes);
  }

  /** @param {Change[]} changes */
  make(changes) {
    this.done.push(changes);
    this.undone = [];
    this.#send("do", changes);
  }

  undo() {
    return this.#travel("undo", this.done, this.undone);
  }

  redo() {
    return this.#travel("redo", this.undone, this.done);
  }

  /**
   * Tells of a refusal, and shows what is stored in place of that edit or after another tab's.
   * @param {Numbered} edit @param {string | null} refusal @returns {boolean} Whether it was told.
   */
  settled(edit, refusal) {
    const { setup, stream, notices } = this.editor;
    if (edit.stream !== setup.stream || edit.task !== setup.task) return false;
    this.refused = !!refusal;
    if (!refusal && this.#shown.has(edit.changes)) return false;
    const { message } = edit.changes[0];
    const position = [...stream.messages.values()].find(({ id }) => id === message)?.position;
    if (position === undefined) return false;
    this.#outdated.add(position);
    if (!refusal) return false;
    notices.warn(`Your edit to message ${number(position)} ${refusal}`);
    const elsewhere = (/** @type {Change[]} */ changes) => changes[0].position !== position;
    this.done = this.done.filter(elsewhere);
    this.undone = this.undone.filter(elsewhere);
    return true;
  }

  /** Fetches the outdated messages. No key waits for it, and none is overwritten by it. @param {number[]} more */
  async renew(more = []) {
    const { stream, outbox, task } = this.editor;
    for (const position of more) this.#outdated.add(position);
    if (this.#renewing) return;
    this.#renewing = true;
    while (this.#outdated.size && !outbox.pending.length) {
      const [[position], made] = [this.#outdated, this.#made];
      const [found, standing] = await Promise.all([
        stream.ask("messages", { start: position, stop: position + 1 }),
        "take" in task && stream.ask("standing", {}),
      ]).catch(() => []);
      if (found && made === this.#made) {
        this.#outdated.delete(position);
        this.#show(found.messages[0]);
        if ("take" in task) task.take(standing.disputes);
      }
      this.editor.draw();
      if (!found) break;
    }
    this.#renewing = false;
  }

  /** @param {"undo" | "redo"} step @param {Change[][]} from @param {Change[][]} to */
  async #travel(step, from, to) {
    const changes = from.at(-1);
    if (!changes) return this.editor.notices.tell(`Nothing to ${step}.`);
    await this.editor.goTo(changes[0].position, changes[0].item);
    from.pop();
    to.push(changes);
    const reversed = changes.map((each) => ({ ...each, before: each.after, after: each.before }));
    this.#send(step, step === "undo" ? reversed : changes);
  }

  /** @param {Edit["step"]} step @param {Change[]} changes */
  #send(step, changes) {
    const { stream, outbox, setup, suggestions, task } = this.editor;
    const [{ position, item, after }] = changes;
    const offered = { ...stream.suggestions.get(position)?.answers, ...stream.at(position).given };
    const named = changes.map((change) => this.#named(change, offered[change.item]));
    this.#made++;
    this.#shown.add(named);
    outbox.add({ stream: setup.stream, task: setup.task, step, changes: named });
    if (item === "boundaries") {
      this.#outdated.add(position);
      return this.#show(recut(stream.at(position), after));
    }
    stream.apply(changes);
    for (const change of changes) {
      if ("decided" in task) task.decided(position, change.item);
      const corrects = change.item === "parents" && !same(change.after, offered.parents);
      if (corrects) suggestions?.doubt(position);
    }
  }

  /** A change with ids for positions. @param {Change} change @param {any} offered */
  #named({ position, item, before, after }, offered) {
    const idOf = (/** @type {number} */ at) => this.editor.stream.quote(at).id;
    const byId = (/** @type {any} */ answer) =>
      item === "parents" && answer ? answer.map(idOf) : (answer ?? null);
    const parent = parentOf(item);
    // Only the server knows what a mend leaves of the sentences' codes.
    const unsure = isSentence(item) && this.#outdated.has(position);
    return {
      message: idOf(position),
      ...(parent === null ? { item } : { item: `link@${taskOf(item)}`, parent: idOf(parent) }),
      before: unsure ? undefined : byId(before),
      after: byId(after),
      shown: byId(offered),
    };
  }

  /** Replaces a message, whose sentences may be others. The cursor stays on its text. @param {Message} message */
  #show(message) {
    const { stream, cursor, suggestions } = this.editor;
    const { position } = message;
    const { blocks } = stream.at(position);
    const places = (/** @type {Message["blocks"]} */ all) =>
      all.map(({ start, end }) => [start, end]);
    if (same(places(blocks), places(message.blocks))) return stream.keep({ ...message, blocks });
    const start = cursor.sentences[cursor.sentence]?.start ?? 0;
    stream.keep(message);
    suggestions?.recut(position);
    if (position === cursor.position) cursor.place(position, cursor.sentenceAt(position, start));
  }
}
