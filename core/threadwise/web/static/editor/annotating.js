// An annotator's task: what is on offer at the cursor, and where a decision leads.

/** @import { Editor } from "./editor.js" */
/** @import { Answers, Choice } from "./types.js" */
import { showEnding } from "./ending.js";
import { sentenceItem } from "./spans.js";

const MOST_CANDIDATES = 5;

export class Annotating {
  unit = "reviewed";

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** The ranked parents, or else the nearest, with a new conversation and the parents in play. */
  choices() {
    const { stream, cursor, view, setup } = this.editor;
    if (!view.links) return [];
    const ranked = stream.suggestions.get(cursor.position)?.candidates ?? [];
    const best = ranked.filter(({ parent }) => parent !== null).slice(0, MOST_CANDIDATES);
    const candidates = ranked.filter((each) => each.parent === null || best.includes(each));
    const [recent, letters] = [this.editor.recent(), [...setup.choiceKeys]];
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

  /** Decides for what is on screen. @param {boolean} whole The message, or just the selection. */
  accept(whole) {
    const { stream, cursor, view, edits, notices, suggestions } = this.editor;
    if (cursor.words && !whole) return notices.tell("A label key labels the selected words.");
    const sentences = view.sentences ? cursor.sentences.map(sentenceItem) : [];
    const labelled = sentences.every((item) => cursor.message.decided[item]);
    const items =
      whole || labelled ? [...sentences, ...(view.links ? ["parents"] : [])] : cursor.items;
    /** @type {Answers} */
    const answers = {};
    for (const item of items) {
      const { answer, source } = stream.inPlay(cursor.position, item);
      if (item === "parents" && cursor.position === 0) answers.parents = [];
      else if (source === "open") {
        const waiting = !cursor.message.blind && !suggestions?.arrived;
        const advice = item === "parents" ? "pick a parent, or 0 to start" : "press a label's key";
        return notices.tell(
          waiting ? "The suggestion is on its way." : `No suggestion: ${advice}.`,
        );
      } else if (source !== "decided")
        answers[item] = item === "parents" ? answer : stream.label(answer).name;
    }
    edits.decide(answers);
    return this.advance(whole || labelled ? "message" : "sentence");
  }

  /** Goes to what is left of this message, else on. @param {"link" | "sentence" | "message"} decided */
  advance(decided) {
    const { cursor, view } = this.editor;
    const { position, sentences, message } = cursor;
    const following = Math.max(cursor.sentence, cursor.anchor) + 1;
    if (decided === "sentence" && following < sentences.length) {
      return cursor.place(position, following);
    }
    if (!view.reviewed(position)) {
      const open = sentences.findIndex((span) => !message.decided[sentenceItem(span)]);
      return cursor.place(position, open < 0 ? -1 : open);
    }
    const [next] = view.walk(position, 1, 1, (at) => view.counts(at));
    return next === undefined ? showEnding(this.editor) : this.editor.goTo(next);
  }

  /** The first place after a position that needs a decision. @param {number} from */
  nextOpen(from) {
    const { view } = this.editor;
    const position = view.next(from, (at) => view.counts(at) && !view.reviewed(at));
    return position === undefined ? undefined : { position, item: undefined };
  }

  /** @param {number} position @returns {"done" | "open" | "context"} */
  standing(position) {
    const { view } = this.editor;
    if (!view.counts(position)) return "context";
    return view.reviewed(position) ? "done" : "open";
  }

  progress() {
    const counts = { done: 0, open: 0, context: 0 };
    for (let at = 0; at < this.editor.stream.size; at++) counts[this.standing(at)]++;
    return { done: counts.done, total: counts.done + counts.open };
  }

  heading() {
    return this.editor.cursor.message.blind ? "Blind: no suggestions here" : "";
  }
}
