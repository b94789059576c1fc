/** Shows a scene with vis-network, which is only ever given the part that is in view. */

import { between, grown, meet } from "./boxes.js";
import { Mirror } from "./mirror.js";
import { paintAxis, paintBand, paintLabel, paintLeader, paintRing } from "./paint.js";
import { hueOf, adoptTheme } from "./theme.js";

/** @import { Box, Camera, Dot, EdgeKind, Label, Line, Scene } from "./types.js" */
/** @typedef {{vis: any, options: object, edgeKinds: Record<EdgeKind, object>}} Library */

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
  /** Conversations lose their colours, so that the differences of an overlay stand out. */
  muted = false;
  width = 0;
  height = 0;
  /** @type {Pick<Scene, "dots" | "lines" | "labels" | "bands">} */
  seen = this.scene;
  #theme;

  /**
   * @param {HTMLElement} element
   * @param {Library} library
   * @param {() => void} onChange Called when the size or the theme has changed.
   */
  constructor(element, { vis, options, edgeKinds }, onChange) {
    this.element = element;
    this.edgeKinds = edgeKinds;
    this.#theme = adoptTheme(element);
    this.nodes = new Mirror(new vis.DataSet());
    this.edges = new Mirror(new vis.DataSet());
    const data = { nodes: this.nodes.dataSet, edges: this.edges.dataSet };
    this.network = new vis.Network(element, data, options);
    element.firstElementChild?.removeAttribute("tabindex");
    this.network.on("beforeDrawing", (/** @type {CanvasRenderingContext2D} */ pen) => {
      for (const band of this.seen.bands) paintBand(pen, this.theme, band);
      for (const label of this.seen.labels) paintLeader(pen, this.theme, label);
    });
    this.network.on("afterDrawing", this.#paintLabels.bind(this));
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
    return this.muted ? { ...this.#theme, hues: [this.#theme.faint] } : this.#theme;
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
    this.seen = { dots: [...dots], lines, labels, bands };

    const edges = lines.map((line) => this.#edge(line));
    const nodes = [...dots].map((dot) => this.#node(dot));
    // In this order, no edge is ever without its nodes.
    this.edges.keepOnly(edges);
    this.nodes.keepOnly(nodes);
    this.nodes.put(nodes);
    this.edges.put(edges);
    // Moving a node through the data set would parse all of its options again.
    for (const { id, x, y } of dots) {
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

  /** The view as a PNG, `factor` times as sharp as the screen. @param {number} factor */
  picture(factor) {
    const { width, height, camera } = this;
    this.#resize(width * factor, height * factor);
    this.camera = { ...camera, scale: camera.scale * factor };
    this.draw();
    this.network.redraw();
    const source = /** @type {HTMLCanvasElement} */ (this.element.querySelector("canvas"));
    const copy = new OffscreenCanvas(source.width, source.height);
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (copy.getContext("2d"));
    pen.fillStyle = this.theme.paper;
    pen.fillRect(0, 0, copy.width, copy.height);
    pen.drawImage(source, 0, 0);
    this.#resize(width, height);
    this.camera = camera;
    this.draw();
    return copy.convertToBlob();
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

  /** @param {Dot} dot */
  #node({ id, node, hue }) {
    if (!node) return { id, group: "unseen", color: "transparent" };
    const quiet = node.notice || node.state === "unknown";
    const border = quiet ? this.theme.faint : hueOf(this.theme, hue);
    const background = node.state === "decided" ? border : this.theme.paper;
    const content = node.problem ? "problem" : node.resolution ? "resolution" : "message";
    return { id, group: node.notice ? "notice" : content, color: { border, background } };
  }

  /** @param {Line} line */
  #edge({ from, to, kind, smooth }) {
    const { first, second, faint } = this.theme;
    const own = hueOf(this.theme, from.hue);
    const colours = {
      decided: own,
      suggested: own,
      shared: faint,
      uncompared: faint,
      first,
      second,
    };
    const id = `${from.id} ${to.id} ${kind}`;
    return { id, from: from.id, to: to.id, ...this.edgeKinds[kind], color: colours[kind], smooth };
  }

  /** @param {CanvasRenderingContext2D} pen */
  #paintLabels(pen) {
    const { dots, lines, labels } = this.seen;
    const own = lines.filter((line) => line.from.id === this.selected);
    const parents = new Set(own.map((line) => parseInt(`${line.to.id}`)));
    /** @param {Label} label */
    const roleOf = ({ node }) =>
      node.id === this.selected ? "selected" : parents.has(node.id) ? "parent" : undefined;
    if (this.scene.axis) paintAxis(pen, this.theme, dots, this.camera.scale);
    for (const dot of dots) paintRing(pen, this.theme, dot);
    for (const label of labels) {
      paintLabel(pen, this.theme, label, { scale: this.camera.scale, role: roleOf(label) });
    }
  }
}
