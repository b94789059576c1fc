// An adjudicator's task: one dispute after another, in the order that the server gave.

/** @import { Editor } from "./editor.js" */
/** @import { Choice, Dispute } from "./types.js" */
import { isPhrase } from "./spans.js";

export class Adjudicating {
  unit = "settled";
  /** @type {Dispute | undefined} */
  #visited;

  /** @param {Editor} editor @param {Dispute[]} disputes */
  constructor(editor, disputes) {
    this.editor = editor;
    this.disputes = disputes;
    this.byPosition = Map.groupBy(disputes, ({ position }) => position);
  }

  /** The dispute under the cursor. */
  get current() {
    const { cursor } = this.editor;
    const here = this.byPosition.get(cursor.position) ?? [];
    const whole = here.filter(({ item }) => !item.includes(":"));
    if (this.#visited && whole.includes(this.#visited)) return this.#visited;
    return (
      here.find(({ item }) => cursor.items.includes(item)) ??
      here.find((each) => !each.settled) ??
      here[0]
    );
  }

  /** @returns {Choice[]} */
  choices() {
    const { choiceKeys } = this.editor.setup;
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
    const items = Object.keys(this.editor.stream.at(position).decided);
    const dispute = this.byPosition.get(position)?.find((each) => about(each, item));
    if (!dispute) return;
    dispute.settled = items.some((each) => about(dispute, each));
    dispute.changed = false;
    this.#visited = dispute;
  }

  /** The next open dispute, going round. @param {number} from Negative for the first. */
  nextOpen(from) {
    const index = from < 0 || !this.current ? -1 : this.disputes.indexOf(this.current);
    const onward = [...this.disputes.slice(index + 1), ...this.disputes.slice(0, index + 1)];
    this.#visited = onward.find(({ settled }) => !settled);
    return this.#visited;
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
    const subject = { parents: "the parent", phrases: "the phrases" }[dispute.item] ?? "the label";
    return `${dispute.settled ? "Settled" : "Annotators differ on"}${dispute.settled ? ":" : ""} ${subject}`;
  }
}

/** @param {Dispute} dispute @param {string} item */
const about = (dispute, item) =>
  item === dispute.item || (dispute.item === "phrases" && isPhrase(item));
