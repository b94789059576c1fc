/** Shows a scene with vis-network, which is only ever given the part that is in view. */

import { between, grown, meet } from "./boxes.js";
import { CORNER } from "./layout.js";
import { coloursOf, groupOf } from "./look.js";
import { Mirror } from "./mirror.js";
import { paintAbove, paintBelow } from "./paint.js";
import { sketch } from "./sketch.js";
import { adoptTheme, muted } from "./theme.js";

/** @import { Box, Camera, Dot, Line, Scene, Styles } from "./types.js" */
/** @typedef {Styles & {vis: any}} Library */

/** @type {Promise<Library> | undefined} */
let library;

/** vis-network as pyvis bundles it, and the options that pyvis builds for it. */
export function loadLibrary() {
  const script = "/graph/vis-network.js";
  library ??= Promise.all([fetch("/graph/options.json"), import(script)]).then(async ([style]) => ({
    vis: Reflect.get(globalThis, "vis"),
    ...(await style.json()),
  }));
  return library;
}

export class Stage {
  /** @type {Scene} */
  scene = { dots: [], lines: [], labels: [], bands: [], width: 0, height: 0 };
  /** @type {Camera} */
  camera = { x: 0, y: 0, scale: 1 };
  /** @type {number | null} */
  selected = null;
  muted = false;
  width = 0;
  height = 0;
  /** The part of the scene that is in view. */
  seen = this.scene;
  #theme;

  /**
   * @param {HTMLElement} element
   * @param {Library} library
   * @param {() => void} onChange Called when the size or the theme has changed.
   */
  constructor(element, library, onChange) {
    const { vis, options } = library;
    this.element = element;
    this.library = library;
    this.#theme = adoptTheme(element);
    this.nodes = new Mirror(new vis.DataSet());
    this.edges = new Mirror(new vis.DataSet());
    const data = { nodes: this.nodes.dataSet, edges: this.edges.dataSet };
    this.network = new vis.Network(element, data, options);
    // With physics off, all that this event does is paint at once after each change of a data set.
    this.network.off("startSimulation");
    element.firstElementChild?.removeAttribute("tabindex");
    this.network.on("beforeDrawing", (/** @type {CanvasRenderingContext2D} */ pen) => {
      paintBelow(pen, this.theme, this.seen);
      if (this.seen.squeeze) sketch(pen, this.theme, library, this.seen);
    });
    this.network.on("afterDrawing", (/** @type {CanvasRenderingContext2D} */ pen) => {
      paintAbove(pen, this.theme, this.seen, { scale: this.camera.scale, selected: this.selected });
    });
    this.observer = new ResizeObserver(() => {
      this.#theme = adoptTheme(element);
      this.#resize(element.clientWidth, element.clientHeight);
      onChange();
    });
    this.observer.observe(element);
    // The style sheet animates `color`, so that a change of theme is an event.
    element.addEventListener("transitionend", () => {
      this.#theme = adoptTheme(element);
      onChange();
    });
  }

  get theme() {
    return this.muted ? muted(this.#theme) : this.#theme;
  }

  /** The part of the scene that is in view. @returns {Box} */
  get view() {
    const { x, y, scale } = this.camera;
    return { x, y, width: this.width / scale, height: this.height / scale };
  }

  /** Draws the scene in the next frame. */
  draw() {
    if (!this.width || !this.height) return;
    const { view, scene } = this;
    const near = grown(view, 40);
    const lines = scene.lines.filter((line) => meet(near, between(line.from, line.to)));
    const dots = new Set(scene.dots.filter((dot) => meet(near, between(dot, dot))));
    for (const { from, to } of lines) dots.add(from).add(to);
    const inView = (/** @type {{box: Box}} */ item) => meet(view, item.box);
    const [labels, bands] = [scene.labels.filter(inView), scene.bands.filter(inView)];
    this.seen = { ...scene, dots: [...dots], lines, labels, bands };

    const colours = coloursOf(this.theme, scene);
    const drawn = scene.squeeze ? [] : lines.flatMap((line) => this.#pieces(line));
    const ends = drawn.flatMap(({ from, to }) => [from, to]);
    const points = [
      ...new Map([...(scene.squeeze ? [] : dots), ...ends].map((x) => [x.id, x])).values(),
    ];
    const edges = drawn.map(({ from, to, line, look }) => ({
      id: `${from.id} ${to.id} ${line.kind}`,
      from: from.id,
      to: to.id,
      color: colours.line(line),
      ...look,
    }));
    const nodes = points.map((dot) =>
      dot.node
        ? { id: dot.id, group: groupOf(dot.node), color: colours.dot(dot) }
        : { id: dot.id, group: "unseen", color: "transparent" },
    );
    // In this order, no edge is ever without its nodes.
    this.edges.keepOnly(edges);
    this.nodes.keepOnly(nodes);
    this.nodes.put(nodes);
    this.edges.put(edges);
    // Moving a node through the data set would parse all of its options again.
    for (const { id, x, y } of points) {
      Object.assign(this.network.body.nodes[id], { x, y }).updateBoundingBox();
    }
    const position = { x: view.x + view.width / 2, y: view.y + view.height / 2 };
    this.network.moveTo({ position, scale: this.camera.scale });
  }

  /** The point of the scene under a pointer. @param {MouseEvent} event */
  pointAt({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    const { x, y, scale } = this.camera;
    return { x: x + (clientX - left) / scale, y: y + (clientY - top) / scale };
  }

  /** The message whose label or dot is under a pointer. @param {MouseEvent} event */
  nodeAt(event) {
    const point = this.pointAt(event);
    const spot = between(point, point);
    const label = this.seen.labels.find(({ box }) => meet(box, spot));
    return (label ?? this.seen.dots.find((dot) => meet(grown(spot, 10), between(dot, dot))))?.node;
  }

  destroy() {
    this.observer.disconnect();
    this.network.destroy();
  }

  /** @param {number} width @param {number} height */
  #resize(width, height) {
    Object.assign(this, { width, height });
    if (width && height) this.network.setSize(`${width}px`, `${height}px`);
  }

  /** A line on a track is two bends and the straight between them. @param {Line} line */
  #pieces(line) {
    const { from, to, track, smooth } = line;
    const style = this.library.edgeKinds[line.kind];
    if (track === undefined) return [{ from, to, line, look: { ...style, smooth } }];
    /** @param {Dot} end @param {number} down @returns {Dot} */
    const bend = ({ id, y, hue }, down) => ({
      id: `${id} ${track} ${down}`,
      x: track,
      y: y + down,
      hue,
    });
    const [low, high] = [bend(from, -CORNER), bend(to, CORNER)];
    const width = style.width + (from.id === this.selected ? 1.5 : 0);
    /** @param {string} type @param {boolean} enabled */
    const look = (type, enabled) => ({
      ...style,
      width,
      smooth: !!type && { enabled: true, type, roundness: 1 },
      arrows: { to: { enabled } },
    });
    return [
      { from, to: low, line, look: look("horizontal", false) },
      { from: high, to: low, line, look: look("", false) },
      { from: { ...high, id: `${high.id} ${from.id}` }, to, line, look: look("vertical", true) },
    ];
  }
}
