// The whole stream as a thin strip: what is done, open and flagged. It also serves as scroll bar.

/** @import { Editor } from "./editor.js" */
import { h } from "./dom.js";
import { Status } from "./stream.js";

const BANDS = 400;

export class Strip {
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
    this.element = h("div", attributes, this.#thumb);
  }

  draw() {
    const { stream, transcript } = this.editor;
    const [first, last] = transcript.onScreen;
    this.#thumb.style.top = `${(100 * first) / stream.size}%`;
    this.#thumb.style.height = `${(100 * (last + 1 - first)) / stream.size}%`;
    const bands = Array.from({ length: BANDS }, (_, band) => this.#stateOf(band));
    const flags = bands.map((state) => (state === "flagged" ? state : "context"));
    this.element.style.backgroundImage = `${gradient(flags)}, ${gradient(bands)}`;
  }

  /** The most pressing state among a band's messages. @param {number} band */
  #stateOf(band) {
    const { stream, task } = this.editor;
    const start = Math.floor((band * stream.size) / BANDS);
    const stop = Math.max(start + 1, Math.floor(((band + 1) * stream.size) / BANDS));
    let state = "context";
    for (let at = start; at < stop; at++) {
      if (stream.is(at, Status.FLAGGED)) return "flagged";
      const standing = state === "open" ? state : task.standing(at);
      if (standing !== "context") state = standing;
    }
    return state;
  }
}

/** Each state is a colour of the style sheet's. @param {string[]} bands */
function gradient(bands) {
  const stops = bands.flatMap((state, band) =>
    state === bands[band + 1] ? [] : `var(--${state}) 0 ${(100 * (band + 1)) / BANDS}%`,
  );
  return `linear-gradient(${stops})`;
}
