/** The network of people: pyvis's nodes, edges and options in vis-network, with a legend. */

import { button, group, make } from "../graph/controls.js";
import { loadLibrary } from "../graph/stage.js";
import { adoptTheme } from "../graph/theme.js";

/**
 * @typedef {object} Drawn
 * @property {string} layout Changes when the places do.
 * @property {{id: number, name: string}[]} nodes
 * @property {{id: string, from: number, to: number}[]} edges
 * @property {object} options
 * @property {number[]} frame The width and height that the places lie in.
 * @property {string} title The legend's.
 * @property {[string, string][]} legend Each group and its colour.
 * @property {string[]} picked One person, or a tie's two.
 *
 * @typedef {object} Component
 * @property {HTMLElement} parentElement
 * @property {Drawn} data
 * @property {(name: string, value: unknown) => void} setTriggerValue
 * @property {(name: string, value: unknown) => void} setStateValue
 */

/** @type {WeakMap<HTMLElement, Promise<People>>} */
const views = new WeakMap();

/** Streamlit calls this again whenever the data changes. @param {Component} component */
export async function show(component) {
  const root = component.parentElement;
  const view = views.get(root) ?? loadLibrary().then(({ vis }) => new People(vis, component));
  views.set(root, view);
  (await view).update(component);
}

/** @param {Component} component */
export async function leave({ parentElement }) {
  const view = await views.get(parentElement);
  if (!parentElement.isConnected) view?.network.destroy();
}

class People {
  #layout = "";
  #legend = make("div", { className: "legend" });
  #canvas = make("div", { className: "canvas", role: "img", ariaLabel: "Who replies to whom" });
  /** Where the reader has dragged people to, by name. @type {Record<string, number[]>} */
  #moved = {};

  /** @param {any} vis @param {Component} component */
  constructor(vis, component) {
    this.component = component;
    const zooms = group(
      button("−", "Zoom out", () => this.#zoom(1 / 1.3)),
      button("+", "Zoom in", () => this.#zoom(1.3)),
      button("Fit", "Show everyone", () => this.#fit()),
    );
    const parts = [this.#canvas, zooms, this.#legend];
    component.parentElement.append(make("div", { className: "people-network" }, ...parts));
    this.nodes = new vis.DataSet();
    this.edges = new vis.DataSet();
    const data = { nodes: this.nodes, edges: this.edges };
    this.network = new vis.Network(this.#canvas, data, component.data.options);
    this.network.on("click", this.#click.bind(this));
    this.network.on("dragEnd", this.#dropped.bind(this));
    this.network.on("resize", () => requestAnimationFrame(() => this.#fit()));
    // The style sheet animates `color`, so that a change of theme is an event.
    this.#canvas.addEventListener("transitionend", () => this.update(this.component));
  }

  /** @param {Component} component */
  update(component) {
    this.component = component;
    const { layout, nodes, edges, title, legend, picked } = component.data;
    const { ink, paper, face } = adoptTheme(this.#canvas);
    const font = { face, size: 13, color: ink, strokeColor: paper, strokeWidth: 3, vadjust: -4 };

    const ids = nodes.filter(({ name }) => picked.includes(name)).map(({ id }) => id);
    const isPicked = (/** @type {{from: number, to: number}} */ { from, to }) =>
      ids.every((id) => id === from || id === to);
    const near = new Set([...ids, ...edges.filter(isPicked).flatMap(({ from, to }) => [from, to])]);
    const inFocus = (/** @type {number} */ id) => !ids.length || near.has(id);
    this.edges.clear();
    this.nodes.clear();
    this.nodes.add(nodes.map((node) => ({ ...node, font, opacity: inFocus(node.id) ? 1 : 0.25 })));
    this.edges.add(edges.map((edge) => (isPicked(edge) ? edge : faint(edge))));
    this.network.selectNodes(ids, false);

    const keys = legend.map(([name, colour]) => {
      const swatch = make("i");
      swatch.style.background = colour;
      return make("span", {}, swatch, name);
    });
    this.#legend.replaceChildren(make("b", {}, title), ...keys);
    if (layout !== this.#layout) {
      [this.#layout, this.#moved] = [layout, {}];
      this.#fit();
    }
  }

  /** @param {{nodes: number[], edges: string[]}} event */
  #click({ nodes, edges }) {
    const edge = nodes.length ? null : edges.length && this.edges.get(edges[0]);
    const ids = edge ? [edge.from, edge.to] : nodes;
    const names = ids.map((id) => this.nodes.get(id).name);
    this.component.setTriggerValue("picked", { names });
  }

  /** The server draws the figure, so it is told. @param {{nodes: number[]}} event */
  #dropped({ nodes }) {
    for (const id of nodes) {
      const { x, y } = this.network.getPosition(id);
      this.#moved[this.nodes.get(id).name] = [x, y];
    }
    const moved = { layout: this.#layout, places: this.#moved };
    if (nodes.length) this.component.setStateValue("moved", structuredClone(moved));
  }

  #fit() {
    const { clientWidth, clientHeight } = this.#canvas;
    const [width, height] = this.component.data.frame;
    const scale = Math.min(clientWidth / width, clientHeight / height, 1.4);
    if (scale) this.network.moveTo({ position: { x: width / 2, y: height / 2 }, scale });
  }

  /** @param {number} factor */
  #zoom(factor) {
    this.network.moveTo({ scale: this.network.getScale() * factor });
  }
}

/** @param {any} edge */
const faint = (edge) => ({ ...edge, color: { ...edge.color, opacity: 0.07 } });
