// The whole stream as a thin strip: what is done, open and flagged. It also serves as scroll bar.

/** @import { Editor } from "./editor.js" */
import { h } from "./dom.js";
import { Status } from "./stream.js";

const BANDS = 400;

export class Strip {
  #canvas = h("canvas", { width: 4, height: BANDS });
  #thumb = h("div", { class: "thumb" });

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const onpointer = (/** @type {PointerEvent} */ event) => {
      if (!event.buttons) return;
      if (event.type === "pointerdown") this.element.setPointerCapture(event.pointerId);
      const { top, height } = this.element.getBoundingClientRect();
      const { size } = editor.stream;
      const aim = Math.max(
        0,
        Math.min(size - 1, Math.floor(((event.clientY - top) / height) * size)),
      );
      editor.run(() => editor.goTo(editor.view.next(aim - 1, () => true) ?? aim));
    };
    const attributes = {
      class: "strip",
      "aria-hidden": "true",
      onpointerdown: onpointer,
      onpointermove: onpointer,
    };
    this.element = h("div", attributes, this.#canvas, this.#thumb);
  }

  draw() {
    const { stream, task, transcript } = this.editor;
    const [first, last] = transcript.visible();
    this.#thumb.style.top = `${(100 * first) / stream.size}%`;
    this.#thumb.style.height = `${(100 * (last + 1 - first)) / stream.size}%`;
    const pen = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
    const { color, accentColor, caretColor } = getComputedStyle(this.element);
    const colours = { context: "transparent", open: color, done: accentColor, flagged: caretColor };
    pen.clearRect(0, 0, 4, BANDS);
    for (let band = 0; band < BANDS; band++) {
      const start = Math.floor((band * stream.size) / BANDS);
      const stop = Math.max(start + 1, Math.floor(((band + 1) * stream.size) / BANDS));
      /** @type {keyof colours} */
      let state = "context";
      for (let at = start; at < stop && state !== "flagged"; at++) {
        const standing = stream.is(at, Status.FLAGGED) ? "flagged" : task.standing(at);
        if (standing === "flagged" || standing === "open" || state === "context") state = standing;
      }
      pen.fillStyle = colours[state];
      pen.fillRect(state === "flagged" ? 0 : 1, band, state === "flagged" ? 4 : 2, 1);
    }
  }
}
