// The scrolling transcript. Only the rows near the viewport exist, whatever the stream's size.

/** @import { Editor } from "./editor.js" */
import { h } from "./dom.js";
import { listenForPointer } from "./pointer.js";
import { Row } from "./row.js";
import { CHUNK } from "./stream.js";

const LEAST_ROW_PX = { compact: 26, roomy: 64 };
const SPARE_ROWS = 6;
/** The current line rests this far down: its candidates are above it. */
const RESTING = 0.68;
const MARGIN_PX = 44;
/** The share of the height that a key scrolls. */
const PAGE = 0.6;

export class Transcript {
  /** The positions of the rows, in order. @type {number[]} */
  positions = [];
  /** The first and last positions on screen. */
  onScreen = [0, 0];
  /** @type {Map<number, Row>} */
  #rows = new Map();
  #centre = 0;
  #revealing = true;
  #selection = "";
  #scrolledTo = 0;
  /** Asking the browser costs a layout, so it is asked only after the mouse has been at work. */
  #mayHoldSelection = false;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.element = h("div", {
      class: "transcript",
      role: "feed",
      "aria-label": "Transcript",
      tabindex: "0",
      onscroll: () => this.#onScroll(),
    });
    const released = () => (this.#mayHoldSelection = true);
    addEventListener("mouseup", released, { capture: true, signal: editor.signal });
    listenForPointer(editor, this.element);
  }

  focus() {
    this.element.focus({ preventScroll: true });
  }

  /** Whether text is selected that the cursor could not take over, such as two messages. */
  get straySelection() {
    if (!this.#mayHoldSelection) return false;
    const selection = getSelection();
    const held = selection?.isCollapsed === false;
    return (this.#mayHoldSelection = held && selection.getRangeAt(0).intersectsNode(this.element));
  }

  /** Brings the cursor into view at the next draw. */
  reveal() {
    this.#revealing = true;
  }

  /** Leaves the rows where they are, under the mouse that has just selected one. */
  holdStill() {
    this.#revealing = false;
    this.#selection = this.editor.cursor.selection;
    this.#centre = this.editor.cursor.position;
  }

  /** @param {number} direction */
  scroll(direction) {
    this.element.scrollTop += direction * this.element.clientHeight * PAGE;
    this.#onScroll();
  }

  /** Whether the current sentence or post is too tall to have been read to its end. @param {number} direction */
  continues(direction) {
    const row = this.#rows.get(this.editor.cursor.position)?.element;
    const box = (row?.querySelector(".focus") ?? row)?.getBoundingClientRect();
    const frame = this.element.getBoundingClientRect();
    if (!box || box.height < frame.height / 2) return false;
    const edge = direction > 0 ? frame.bottom : frame.top;
    return box.top < edge - 1 && edge + 1 < box.bottom;
  }

  #visible() {
    const { scrollTop, clientHeight } = this.element;
    const tops = this.positions.map((position) => this.#row(position).element.offsetTop);
    const at = (/** @type {number} */ y) =>
      this.positions[
        Math.max(
          0,
          tops.findLastIndex((top) => top <= y),
        )
      ];
    return [at(scrollTop + 8), at(scrollTop + clientHeight - 1)];
  }

  draw() {
    const { cursor, stream } = this.editor;
    const { selection } = cursor;
    this.#revealing ||= selection !== this.#selection;
    if (selection !== this.#selection && this.straySelection) getSelection()?.removeAllRanges();
    this.#selection = selection;
    if (this.#revealing) this.#centre = cursor.position;
    // A draw can come between a scroll and its event, so the scroll is noticed here.
    else if (this.element.scrollTop !== this.#scrolledTo) this.#centre = this.#middle();
    // Rows come, go and change height around this one, which must not move on screen.
    const anchor = this.#rows.get(this.#centre)?.element;
    const offset = anchor ? anchor.offsetTop - this.element.scrollTop : 0;

    this.#placeRows();
    const context = Row.context(this.editor, this.positions);
    for (const position of this.positions) this.#row(position).draw(context);
    this.element.classList.toggle("partial", this.positions.length < stream.size);

    if (anchor?.isConnected) this.element.scrollTop = anchor.offsetTop - offset;
    if (this.#revealing) this.#scrollToCursor(!anchor);
    this.#revealing = false;
    this.#scrolledTo = this.element.scrollTop;
    this.onScreen = this.#visible();
    this.#quoteHiddenParents();
  }

  /** @param {number} position */
  #row(position) {
    return /** @type {Row} */ (this.#rows.get(position));
  }

  #placeRows() {
    const { view, stream, compact } = this.editor;
    const least = compact ? LEAST_ROW_PX.compact : LEAST_ROW_PX.roomy;
    const reach = Math.ceil(this.element.clientHeight / least) + SPARE_ROWS;
    const [above, below] = [-1, 1].map((way) => this.#loaded(view.walk(this.#centre, way, reach)));
    // What is loaded ahead can be worked on while the connection is down.
    const ahead = [1, 2, 3].map((chunks) => this.#centre + chunks * CHUNK);
    this.#loaded(ahead.map((position) => Math.min(position, stream.size - 1)));
    this.positions = [...above.reverse(), this.#centre, ...below];
    const kept = new Set(this.positions);
    for (const [position, row] of this.#rows) {
      if (kept.has(position)) continue;
      row.element.remove();
      this.#rows.delete(position);
    }
    let next = this.element.firstElementChild;
    for (const position of this.positions) {
      const row = this.#rows.get(position) ?? new Row(this.editor, position);
      this.#rows.set(position, row);
      if (row.element === next) next = next.nextElementSibling;
      else this.element.insertBefore(row.element, next);
    }
  }

  /** Those up to the first that is missing, which is then fetched. @param {number[]} positions */
  #loaded(positions) {
    const { stream } = this.editor;
    const loaded = stream.loaded(positions);
    if (loaded.length === positions.length) return loaded;
    // Without a connection the rows end here; the next key or scroll asks again.
    stream.load(positions[loaded.length]).then(
      () => this.editor.draw(),
      () => {},
    );
    return loaded;
  }

  /** @param {boolean} jumped */
  #scrollToCursor(jumped) {
    const { element } = this;
    const row = this.#row(this.editor.cursor.position).element;
    const height = element.clientHeight;
    const top = row.offsetTop - element.scrollTop;
    const resting = Math.max(height * 0.15, height * RESTING - row.offsetHeight);
    const tall = row.offsetHeight > height * 0.5;
    const line = row.querySelector(".focus");
    const entering = !line || line === row.querySelector(".sentence");
    if (jumped || (top > resting && (entering || !tall))) element.scrollTop += top - resting;
    else if (top < height * 0.15 && (entering || !tall)) element.scrollTop += top - height * 0.15;
    if (!line) return;
    const box = line.getBoundingClientRect();
    const frame = element.getBoundingClientRect();
    const past = Math.max(0, box.bottom - (frame.bottom - MARGIN_PX));
    element.scrollTop += Math.min(past, box.top - (frame.top + MARGIN_PX));
  }

  #quoteHiddenParents() {
    const { stream, cursor } = this.editor;
    const [first] = this.onScreen;
    const hidden = stream.parents(cursor.position).some((at) => at < first || !this.#rows.has(at));
    this.#rows.get(cursor.position)?.element.classList.toggle("quoting", hidden);
  }

  #middle() {
    const [first, last] = this.#visible();
    const middle = (this.positions.indexOf(first) + this.positions.indexOf(last)) >> 1;
    return this.positions[middle] ?? this.#centre;
  }

  #onScroll() {
    if (this.element.scrollTop !== this.#scrolledTo) this.editor.draw();
  }
}
