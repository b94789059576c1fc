// What the person has chosen to work on and to see.

/** @import { Stream } from "./stream.js" */
import { Status } from "./stream.js";

export const WORK = /** @type {const} */ (["both", "links", "sentences"]);
const STORAGE_KEY = "threadwise.editor.view";

export class View {
  /** @type {(typeof WORK)[number]} */
  work = "both";
  hideNotices = false;
  unfolded = false;
  /** The conversation that is shown alone. @type {Set<number> | null} */
  alone = null;

  /** @param {Stream} stream */
  constructor(stream) {
    this.stream = stream;
    this.remembers = stream.setup.task === "annotate";
    if (this.remembers) Object.assign(this, JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}"));
  }

  get links() {
    return this.work !== "sentences";
  }

  get sentences() {
    return this.work !== "links";
  }

  /** @param {Partial<Pick<View, "work" | "hideNotices" | "unfolded">>} choice */
  choose(choice) {
    const { work, hideNotices, unfolded } = Object.assign(this, choice);
    if (!this.remembers) return;
    localStorage.setItem(STORAGE_KEY, JSON.stringify({ work, hideNotices, unfolded }));
  }

  /** @param {number} position */
  shows(position) {
    if (this.alone) return this.alone.has(position);
    return !(this.hideNotices && this.stream.is(position, Status.NOTICE));
  }

  /** Whether a message is part of the work at hand. @param {number} position */
  counts(position) {
    const status = this.stream.overview[position];
    if (!(status & Status.ASSIGNED) || (this.hideNotices && status & Status.NOTICE)) return false;
    return this.links || (status & Status.WORDS) !== 0;
  }

  /** @param {number} position */
  reviewed(position) {
    const needed = (this.links ? Status.LINKED : 0) | (this.sentences ? Status.LABELLED : 0);
    return (this.stream.overview[position] & needed) === needed;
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
}
