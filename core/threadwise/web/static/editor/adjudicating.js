// An adjudicator's task: one dispute after another, in the order that the server gave.

/** @import { Editor } from "./editor.js" */
/** @import { Choice, Dispute } from "./types.js" */
import { isPhrase, isSentence, LINKS, parentOf, taskOf } from "./items.js";

export class Adjudicating {
  unit = "settled";
  /** @type {Dispute[]} */
  disputes = [];
  /** @type {Map<number, Dispute[]>} */
  byPosition = new Map();

  /** @param {Editor} editor @param {Dispute[]} disputes */
  constructor(editor, disputes) {
    this.editor = editor;
    this.take(disputes);
  }

  /** Shows the links, and every scheme in dispute that this tab knows. @param {Dispute[]} all */
  take(all) {
    const { stream, view } = this.editor;
    const disputes = all.filter(({ item }) => stream.tasks.includes(taskOf(item)));
    const shown = this.byPosition.size ? view.work : [LINKS];
    view.choose({ work: [...shown, ...disputes.map(({ item }) => taskOf(item))] });
    this.disputes = disputes;
    this.byPosition = Map.groupBy(disputes, ({ position }) => position);
  }

  /** The dispute under the cursor. */
  get current() {
    const { cursor } = this.editor;
    const here = this.byPosition.get(cursor.position) ?? [];
    const selected = cursor.ranked.flatMap(({ items }) => items.filter(isSentence));
    return (
      here.find((each) => about(each, cursor.aim ?? "")) ??
      selected.flatMap((item) => here.filter((each) => each.item === item)).at(0) ??
      here.find((each) => !each.settled) ??
      here[0]
    );
  }

  /** @returns {Choice[]} */
  choices() {
    const { choiceKeys } = this.editor.view;
    return (this.current?.alternatives ?? []).map(({ answers, preview }, index) => {
      return { key: choiceKeys[index] ?? "", answers, confidence: null, reason: preview };
    });
  }

  /** Upholds a verdict that an annotator has upset, or else leaves the dispute for later. */
  accept() {
    const { cursor, edits } = this.editor;
    const dispute = this.current;
    if (dispute?.changed) {
      const verdict = Object.entries(cursor.message.decided).filter(([item]) =>
        about(dispute, item),
      );
      edits.decide(Object.fromEntries(verdict));
    }
    return this.editor.goToOpen();
  }

  advance() {
    const dispute = this.current;
    if (dispute?.settled) return this.editor.goToOpen();
  }

  /** Notes that a verdict was given or taken back. @param {number} position @param {string} item */
  decided(position, item) {
    const { decided } = this.editor.stream.at(position);
    const [items, here] = [Object.keys(decided), this.byPosition.get(position) ?? []];
    // A link that a verdict removes needs no type.
    for (const each of item === "parents" ? here : []) {
      const parent = parentOf(each.item);
      if (parent !== null)
        each.settled = each.item in decided || decided.parents?.includes(parent) === false;
    }
    const dispute = here.find((each) => about(each, item));
    if (!dispute) return;
    dispute.settled = items.some((each) => about(dispute, each));
    dispute.changed = false;
    this.editor.cursor.aim = dispute.item;
  }

  /** The next open dispute, going round. @param {number} from Negative for the first. */
  nextOpen(from) {
    const index = from < 0 || !this.current ? -1 : this.disputes.indexOf(this.current);
    const onward = [...this.disputes.slice(index + 1), ...this.disputes.slice(0, index + 1)];
    return onward.find(({ settled }) => !settled);
  }

  /** The current message's dispute, in one task if a link names it. @param {string | null} [task] */
  firstOpen(task) {
    const here = this.byPosition.get(this.editor.cursor.position) ?? [];
    const named = here.filter(({ item }) => !task || taskOf(item) === task);
    return (named.find(({ settled }) => !settled) ?? named.at(0))?.item;
  }

  /** @param {number} position @returns {"done" | "open" | "context"} */
  standing(position) {
    const here = this.byPosition.get(position);
    if (!here) return "context";
    return here.every(({ settled }) => settled) ? "done" : "open";
  }

  progress() {
    const done = this.disputes.filter(({ settled }) => settled).length;
    return { done, total: this.disputes.length };
  }

  heading() {
    const dispute = this.current;
    if (!dispute) return "No dispute here";
    if (dispute.changed) return "An annotator changed this after the verdict. Enter upholds it";
    const whole = { parents: "the parent", phrases: "the phrases" }[dispute.item];
    const subject = whole ?? this.editor.stream.schemeOf(dispute.item).name;
    return `${dispute.settled ? "Settled:" : "Annotators differ on"} ${subject}`;
  }
}

/** @param {Dispute} dispute @param {string} item */
const about = (dispute, item) =>
  item === dispute.item || (dispute.item === "phrases" && isPhrase(item));
