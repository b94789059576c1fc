// An annotator's task: what is on offer at the cursor, and where a decision leads.

/** @import { Editor } from "./editor.js" */
/** @import { Span } from "./spans.js" */
/** @import { Answers, Choice } from "./types.js" */
import { linkUnder } from "./deciding.js";
import { showEnding } from "./ending.js";
import { answerOf, BUILT_IN, isSentence, parentOf } from "./items.js";

const MOST_CANDIDATES = 5;

export class Annotating {
  unit = "reviewed";

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** The ranked parents, or else the nearest, with a new conversation and the parents in play. */
  choices() {
    const { stream, cursor, view } = this.editor;
    if (!view.links) return [];
    const ranked = stream.suggestions.get(cursor.position)?.candidates ?? [];
    const best = ranked.filter(({ parent }) => parent !== null).slice(0, MOST_CANDIDATES);
    const candidates = ranked.filter((each) => each.parent === null || best.includes(each));
    const [recent, letters] = [this.editor.recent(), [...view.choiceKeys]];
    const nearest = ranked.length ? [] : recent.slice(0, MOST_CANDIDATES);
    for (const parent of [...nearest, null, ...stream.parents(cursor.position)]) {
      if (candidates.some((each) => each.parent === parent)) continue;
      candidates.push({ parent, confidence: null, reason: "" });
    }
    return candidates.map(({ parent, confidence, reason }) => {
      const back = parent === null ? 0 : recent.indexOf(parent) + 1 || null;
      const key = back === null ? (letters.shift() ?? "") : String(back);
      const answers = { parents: parent === null ? [] : [parent] };
      return /** @type {Choice} */ ({ key, answers, confidence, reason });
    });
  }

  /** Decides for what is on screen. @param {boolean} whole The message, or just what has the turn. */
  accept(whole) {
    const { cursor, edits, notices, suggestions } = this.editor;
    if (cursor.words && !whole) return notices.tell("A label key labels the selected words.");
    const [turn] = cursor.ranked;
    const pending = this.#open(cursor.page);
    const aimed = turn && (cursor.isOpen(turn) || turn.items.includes(cursor.aim ?? ""));
    const part = !whole && (aimed || pending.some(isSentence)) ? turn : undefined;
    const items = part?.items.filter((item) => !cursor.message.decided[item]) ?? pending;
    const answers = this.#shown(items);
    const missing = items.find((item) => !(item in answers));
    if (missing && !cursor.message.blind && !suggestions?.arrived) {
      return notices.tell("The suggestion is on its way.");
    }
    if (missing) notices.tell(`No suggestion: ${this.#advice(missing)}.`);
    if (missing && part) return;
    edits.decide({ ...(part && linkUnder(this.editor, part)), ...answers });
    return this.advance(part?.items[0] ?? "");
  }

  /** Goes to what is left of this message, else on. @param {string} decided The item just decided, if one. */
  advance(decided) {
    const { cursor, view } = this.editor;
    const { position, sentences } = cursor;
    const waiting = cursor.targets.filter((target) => cursor.isOpen(target));
    const aimAt = (/** @type {string} */ unit) =>
      (cursor.aim = waiting.find(({ scheme }) => scheme.unit === unit)?.items[0] ?? null);
    if (isSentence(decided)) {
      if (aimAt("sentence")) return;
      const following = Math.max(cursor.sentence, cursor.anchor) + 1;
      if (following < sentences.length) return cursor.place(position, following);
    } else if ((decided === "parents" || parentOf(decided) !== null) && aimAt("link")) return;
    const [open] = this.#open(sentences);
    if (open && isSentence(open)) return cursor.placeOn(position, open);
    if (open) {
      cursor.place(position, -1);
      return aimAt("link") ?? aimAt("message");
    }
    const [next] = view.walk(position, 1, 1, (at) => view.standing(at) !== "context");
    return next === undefined ? showEnding(this.editor) : this.editor.goTo(next);
  }

  /** The first place after a position that needs a decision. @param {number} from */
  nextOpen(from) {
    const { view } = this.editor;
    const position = view.next(from, (at) => view.standing(at) === "open");
    return position === undefined ? undefined : { position, item: undefined };
  }

  /** Where work on the current message goes on. */
  firstOpen() {
    return this.#open(this.editor.cursor.sentences).at(0);
  }

  /** @param {number} position */
  standing(position) {
    return this.editor.view.standing(position);
  }

  progress() {
    const counts = { done: 0, open: 0, context: 0 };
    for (let at = 0; at < this.editor.stream.size; at++) counts[this.standing(at)]++;
    return { done: counts.done, total: counts.done + counts.open };
  }

  heading() {
    const { cursor, view } = this.editor;
    // The turn's ring stays on a coded item, so nothing else says why the cursor waits.
    const takesTurns = view.schemes.some(({ id }) => id !== BUILT_IN);
    if (takesTurns && this.#open(cursor.sentences).join() === "parents")
      return "Only the parent is left";
    return cursor.message.blind ? "Blind: no suggestions here" : "";
  }

  /** The current message's undecided items: these sentences in order, then the rest. @param {Span[]} sentences */
  #open(sentences) {
    const { stream, cursor, view } = this.editor;
    const { position, message } = cursor;
    const lists = view.tasksAt(position).map((task) => stream.items(position, task, sentences));
    const [onSentences, others] = [true, false].map((wanted) =>
      lists.filter((items) => isSentence(items[0] ?? "") === wanted),
    );
    const inOrder = sentences.flatMap((_, index) => onSentences.map((items) => items[index]));
    return [...inOrder, ...new Set(others.flat())].filter((item) => !message.decided[item]);
  }

  /** The answers on screen, for those items that have one. @param {string[]} items */
  #shown(items) {
    const { stream, cursor } = this.editor;
    /** @type {Answers} */
    const answers = {};
    for (const item of items) {
      const { answer } = stream.inPlay(cursor.position, item);
      if (item === "parents" && (answer || cursor.position === 0)) answers.parents = answer ?? [];
      else if (answer) {
        const { scheme, codes } = stream.coded(cursor.position, item);
        answers[item] = answerOf(scheme, codes.map(({ id }) => id).sort());
      }
    }
    return answers;
  }

  /** @param {string} item */
  #advice(item) {
    if (item === "parents") return "pick a parent, or 0 to start";
    return `press a key of ${this.editor.stream.schemeOf(item).name}`;
  }
}
