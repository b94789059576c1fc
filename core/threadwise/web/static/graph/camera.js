/** Moving over a stage: drag or scroll to pan, Ctrl and scroll or pinch to zoom. */

import { within } from "./layout.js";

/** @import { Stage } from "./stage.js" */
/** @import { Box } from "./types.js" */

// Further out, a view would hold more nodes than vis-network draws smoothly.
const LEAST_SCALE = 0.1;
const MOST_SCALE = 2.5;
const CLICK_SLACK = 4;

export class Camera {
  /** @param {Stage} stage @param {(event: PointerEvent) => void} onClick */
  constructor(stage, onClick) {
    this.stage = stage;
    const { element } = stage;
    /** @type {{x: number, y: number, travel: number} | null} */
    let drag = null;
    element.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      drag = { x: event.clientX, y: event.clientY, travel: 0 };
      element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", ({ clientX: x, clientY: y }) => {
      if (!drag) return;
      this.pan(drag.x - x, drag.y - y);
      drag = { x, y, travel: drag.travel + Math.hypot(drag.x - x, drag.y - y) };
    });
    element.addEventListener("pointercancel", () => (drag = null));
    element.addEventListener("pointerup", (event) => {
      if (drag && drag.travel < CLICK_SLACK) onClick(event);
      drag = null;
    });
    element.addEventListener("wheel", (event) => {
      const { x, y } = stage.camera;
      const { deltaX, deltaY } = event;
      const zooming = event.ctrlKey || event.metaKey;
      if (zooming) this.zoom(1.01 ** -within(deltaY, -25, 25), stage.pointAt(event));
      else if (event.shiftKey) this.pan(deltaX || deltaY, 0);
      else this.pan(deltaX, deltaY);
      // At the graph's end, the page scrolls on.
      if (zooming || x !== stage.camera.x || y !== stage.camera.y) event.preventDefault();
    });
  }

  /** By screen pixels. @param {number} right @param {number} down */
  pan(right, down) {
    const { x, y, scale } = this.stage.camera;
    this.place(x + right / scale, y + down / scale, scale);
  }

  /** @param {number} factor @param {{x: number, y: number}} fixed The point that stays put. */
  zoom(factor, fixed = centre(this.stage.view)) {
    const { x, y, scale } = this.stage.camera;
    const next = within(scale * factor, this.#leastScale, MOST_SCALE);
    const shrink = scale / next;
    this.place(fixed.x + (x - fixed.x) * shrink, fixed.y + (y - fixed.y) * shrink, next);
  }

  fit() {
    this.place(0, 0, this.wholeScale);
  }

  /** Moves as little as brings a box into view. @param {Box} box */
  reveal(box) {
    const { view, camera } = this.stage;
    const far = box.y + box.height < view.y - 100 || box.y > view.y + view.height + 100;
    const x = Math.min(box.x - 60, Math.max(view.x, box.x + box.width + 10 - view.width));
    const y = Math.min(box.y - 20, Math.max(view.y, box.y + box.height + 20 - view.height));
    this.place(x, far ? box.y - view.height / 4 : y, camera.scale);
  }

  /** Never past the scene's edges. @param {number} x @param {number} y @param {number} scale */
  place(x, y, scale) {
    const { stage } = this;
    const spareWidth = stage.scene.width - stage.width / scale;
    const spareHeight = stage.scene.height - stage.height / scale;
    stage.camera = {
      x: spareWidth < 0 ? spareWidth / 2 : within(x, 0, spareWidth),
      y: within(y, 0, spareHeight),
      scale,
    };
    stage.draw();
  }

  /** The zoom at which the whole scene is in view. */
  get wholeScale() {
    const { width, height, scene } = this.stage;
    return Math.min(1, width / scene.width, height / scene.height);
  }

  get #leastScale() {
    return Math.max(this.wholeScale, this.stage.scene.dots.length ? LEAST_SCALE : 0);
  }
}

/** @param {Box} box */
const centre = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });
