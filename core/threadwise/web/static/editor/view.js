// What the person has chosen to work on and to see.

/** @import { Stream } from "./stream.js" */
/** @import { Scheme } from "./types.js" */
import { LINKS } from "./items.js";
import { inBrowser } from "./storage.js";
import { Status, Work } from "./stream.js";

/** Easiest for the left hand first. Commands take Shift with the letters that are left out. */
const CHOICE_KEYS = [..."asdwetzvyor,.;[]"];
const CHOICES = 6;

export class View {
  hideNotices = false;
  unfolded = false;
  /** The conversation that is shown alone. @type {Set<number> | null} */
  alone = null;

  /** The tasks at work. What follows derives from them. @type {string[]} */
  work = [];
  /** @type {Scheme[]} */
  schemes = [];
  links = false;
  sentences = false;
  /** Keys for cards, none of which gives a code. @type {string[]} */
  choiceKeys = [];
  /** The codes' keys that need Shift, as the key map names them. @type {Set<string>} */
  capitals = new Set();
  /** @type {number[][]} */
  #bits = [];

  /** @param {Stream} stream */
  constructor(stream) {
    this.stream = stream;
    const { hidden = [], hideNotices, unfolded } = this.#remembered ?? {};
    Object.assign(this, { hideNotices: !!hideNotices, unfolded: !!unfolded });
    const asked = stream.tasks.filter((task) => stream.wanted.includes(task));
    const offered = asked.length ? asked : stream.tasks;
    const chosen = offered.filter((task) => !hidden.includes(task));
    this.#workOn(chosen.length ? chosen : offered);
  }

  /** @param {{work?: string[], hideNotices?: boolean, unfolded?: boolean}} choice */
  choose({ work, ...rest }) {
    const { hideNotices, unfolded, stream } = Object.assign(this, rest);
    if (work) this.#workOn(work);
    // What is hidden is kept, so that a scheme that is added later shows.
    const hidden = work
      ? stream.tasks.filter((task) => !work.includes(task))
      : this.#remembered?.hidden;
    if (stream.annotating) inBrowser.write(this.#key, { hidden, hideNotices, unfolded });
  }

  /** @param {Scheme["unit"]} unit */
  schemesOn(unit) {
    return this.schemes.filter((scheme) => scheme.unit === unit);
  }

  /** @param {number} position */
  shows(position) {
    if (this.alone) return this.alone.has(position);
    return !(this.hideNotices && this.stream.is(position, Status.NOTICE));
  }

  /** How a message stands in the work at hand. @param {number} position @returns {"done" | "open" | "context"} */
  standing(position) {
    if (this.hideNotices && this.stream.is(position, Status.NOTICE)) return "context";
    let asked = false;
    for (const bits of this.#bits) {
      if (bits[position] === Work.ASKED) return "open";
      asked ||= (bits[position] & Work.ASKED) !== 0;
    }
    return asked ? "done" : "context";
  }

  /** The tasks at work that are asked for at a position, or outside an assignment all. @param {number} position */
  tasksAt(position) {
    const asked = this.work.filter((task) => this.stream.work[task][position] & Work.ASKED);
    return asked.length ? asked : this.work;
  }

  /**
   * Up to `count` shown positions beyond `from`, nearest first.
   * @param {number} from @param {number} direction 1 or -1 @param {number} count
   * @param {(position: number) => boolean} wanted
   */
  walk(from, direction, count, wanted = () => true) {
    const found = [];
    for (let at = from + direction; at >= 0 && at < this.stream.size; at += direction) {
      if (this.shows(at) && wanted(at) && found.push(at) === count) break;
    }
    return found;
  }

  /**
   * The next wanted position, going round from the end to the start.
   * @param {number} from @param {(position: number) => boolean} wanted
   * @returns {number | undefined}
   */
  next(from, wanted) {
    return this.walk(from, 1, 1, wanted)[0] ?? this.walk(-1, 1, 1, wanted)[0];
  }

  /** @param {string[]} tasks */
  #workOn(tasks) {
    const { stream } = this;
    this.work = stream.tasks.filter((task) => tasks.includes(task));
    this.schemes = this.work.flatMap((task) => stream.schemes.get(task) ?? []);
    this.links = tasks.includes(LINKS) || this.schemesOn("link").length > 0;
    this.sentences = this.schemesOn("sentence").length > 0;
    this.#bits = this.work.map((task) => stream.work[task]);
    const offered = this.schemes.flatMap(({ codes }) => codes.filter((code) => !code.retired));
    const free = (/** @type {string} */ key) =>
      offered.every((code) => code.key.toLowerCase() !== key);
    this.capitals = new Set(offered.map(({ key }) => `Shift+${key}`));
    this.choiceKeys = CHOICE_KEYS.filter(free).slice(0, CHOICES);
  }

  get #remembered() {
    return this.stream.annotating ? inBrowser.read(this.#key) : null;
  }

  get #key() {
    return `threadwise.editor.view.${this.stream.setup.identity}`;
  }
}
