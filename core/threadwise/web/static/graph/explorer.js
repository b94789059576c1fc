/** A whole stream's graph to move around in: on the Graph page, and in the offline file. */

import { Camera } from "./camera.js";
import {
  button,
  choice,
  group,
  hintOnHover,
  LAYOUT_TITLES,
  make,
  menu,
  mount,
} from "./controls.js";
import { asCsv, asPng, asSvg, figure, ROOM } from "./figure.js";
import { conversationOf, forest, last } from "./layout.js";
import { graphKeys, legend, overviewKeys } from "./legend.js";
import { overview } from "./overview.js";
import { READABLE_SCALE } from "./paint.js";
import { helpPanel, messagePanel, overviewPanel } from "./panel.js";
import { squeezed, timeline, tree } from "./scenes.js";
import { Stage } from "./stage.js";

/** @import { Library } from "./stage.js" */
/** @import { Graph, Network, Node } from "./types.js" */
/** @typedef {keyof typeof SCENES} Layout */

/**
 * @typedef {object} Editing What the app adds to the graph.
 * @property {(node: Node) => HTMLElement[]} actions Shown with the selected message.
 * @property {(node: Node, shift: boolean) => boolean} pick True if the click made a link.
 * @property {() => void} cancel
 */

const SCENES = { timeline, tree, overview };
const LARGE = 2000;
const SMALL_FIGURE = 60; // Messages. A figure of more is of one conversation, unless asked.
const STEP = 1.3;

export class Explorer {
  /** @type {Network} */
  network = { title: "", layers: [], editable: false, nodes: [], edges: [] };
  /** @type {Editing | undefined} */
  editing;
  /** @type {Layout} */
  #layout = "timeline";
  /** @type {Graph} Without the notices that nothing links to. */
  #graph = this.network;
  #placed = false;
  #squeezed = false;
  #scheme = menu("Codes to show");
  #scope = menu("What the figure holds");
  #layouts = choice({ ...LAYOUT_TITLES, overview: "A tile for each conversation" }, (layout) =>
    this.#choose(layout),
  );
  #next = button("Next difference", "Select the next message on which they differ (n)", () =>
    this.#nextDifference(),
  );
  #panel = make("aside", { ariaLabel: "Selected message", ariaLive: "polite" });
  #legend = make("div", { className: "legend" });
  status = make("span", { className: "status", role: "status" });
  downloads = /** @type {const} */ (["svg", "png", "csv"]).map((format) =>
    button(format.toUpperCase(), "Download the figure, or its links", () => this.#save(format)),
  );

  /** @param {HTMLElement} element @param {Library} library @param {{sheet?: HTMLElement}} options */
  constructor(element, library, { sheet } = {}) {
    const ariaLabel = "Reply graph. The arrow keys select messages.";
    const canvas = make("div", { className: "stage", role: "application", ariaLabel, tabIndex: 0 });
    const zooms = group(
      button("−", "Zoom out", () => this.#zoom(1 / STEP)),
      button("+", "Zoom in", () => this.#zoom(STEP)),
      button("Fit", "Show everything (0)", () => this.#fit()),
    );
    this.#scheme.onchange = () => this.show(this.network, true);
    this.#scope.append(
      new Option("Figure of one conversation", "one"),
      new Option("Figure of all", "all"),
    );
    const figures = group(this.#scope, ...this.downloads);
    const tools = [
      this.#layouts.element,
      zooms,
      group(this.#scheme),
      group(this.#next),
      this.status,
      figures,
    ];
    const toolbar = make("div", { className: "toolbar" }, ...tools);
    const parts = [toolbar, canvas, this.#panel, this.#legend];
    this.host = mount(element, make("div", { className: "explorer" }, ...parts), sheet);
    this.stage = new Stage(canvas, library, () => this.redraw());
    this.camera = new Camera(this.stage, (event) => this.#click(event));
    hintOnHover(this.stage);
    canvas.addEventListener("keydown", (event) => this.#key(event));
  }

  /** @param {Network} network @param {boolean} sameStream Keep the layout and the selection. */
  show(network, sameStream = false) {
    const anchor = sameStream ? this.#anchor() : undefined;
    const linked = new Set(network.edges.flatMap((edge) => [edge.from, edge.to]));
    const nodes = network.nodes.filter((n) => !n.notice || n.differences || linked.has(n.id));
    this.network = network;
    this.stage.muted = network.layers.length > 1;
    this.#graph = { nodes: this.#inScheme(nodes), edges: network.edges };
    if (!sameStream) {
      this.#layout = bestLayout(this.#graph);
      this.#squeezed = false;
      this.#scope.value = nodes.length > SMALL_FIGURE ? "one" : "all";
      this.stage.selected = null;
      this.#placed = false;
    }
    this.#next.hidden = !nodes.some((node) => node.differences);
    this.redraw(anchor);
  }

  /** @param {number | null} id */
  node(id) {
    return this.network.nodes.find((node) => node.id === id);
  }

  /** Lays the graph out again, keeping one message where it is on the screen. */
  redraw(anchor = this.#anchor()) {
    const { stage, camera } = this;
    this.#layouts.show(this.#layout);
    if (!stage.width || !stage.height) return;
    stage.scene = SCENES[this.#layout](this.#graph, stage);
    const keys =
      this.#layout === "overview"
        ? overviewKeys(stage.scene.labels)
        : graphKeys(this.#graph, this.network.layers, stage.theme);
    this.#legend.replaceChildren(...legend(keys, stage.theme, stage.library));
    this.describe();
    if (this.#squeezed) {
      stage.scene = squeezed(stage.scene, { width: stage.width, height: stage.height });
      return camera.fit();
    }
    if (this.#placed) {
      const [was, now] = [anchor?.box, anchor && this.#boxOf(anchor.node.id)];
      const { x, y, scale } = stage.camera;
      return camera.place(x, was && now ? y + now.y - was.y : y, scale);
    }
    this.#placed = true;
    const whole = this.#layout === "overview" || camera.wholeScale > 0.75;
    camera.place(0, 0, whole ? camera.wholeScale : this.#layout === "tree" ? 0.85 : 1);
    const firstReviewed = this.#graph.nodes.find((node) => node.state !== "unknown");
    this.#reveal(stage.selected ?? firstReviewed?.id);
  }

  /** @param {number | null | undefined} id */
  select(id) {
    if (id === undefined) return;
    this.stage.selected = id;
    if (id !== null && this.#layout === "overview") return this.#choose("timeline");
    if (id !== null && this.#squeezed) return this.#choose(this.#layout);
    this.describe();
    this.#reveal(id);
    this.stage.draw();
  }

  /** Shows the selected message beside the graph. */
  describe() {
    const { network, editing } = this;
    const node = this.node(this.stage.selected);
    const select = this.select.bind(this);
    let parts = helpPanel(network.editable);
    if (this.#layout === "overview") parts = overviewPanel(this.stage.scene.labels, select);
    else if (node) parts = messagePanel(network, node, select, editing?.actions(node) ?? []);
    const hadFocus = this.#panel.matches(":focus-within");
    this.#panel.replaceChildren(...parts);
    if (hadFocus) this.stage.element.focus();
  }

  /** @param {Layout} layout */
  #choose(layout) {
    [this.#layout, this.#placed, this.#squeezed] = [layout, false, false];
    this.redraw();
  }

  /** A scene that would shrink to a sliver keeps its width, and loses its words. */
  #fit() {
    if (this.#layout !== "overview" && this.camera.wholeScale < READABLE_SCALE) {
      this.#squeezed = true;
      this.redraw();
    }
    this.camera.fit();
  }

  /** @param {number} factor */
  #zoom(factor) {
    if (this.#squeezed && factor > 1) this.#choose(this.#layout);
    else this.camera.zoom(factor);
  }

  /** Offers the nodes' schemes, and keeps the codes of the chosen one. @param {Node[]} nodes */
  #inScheme(nodes) {
    const schemes = new Set(nodes.flatMap(({ codes }) => codes?.map((x) => x.scheme ?? "") ?? []));
    const chosen = schemes.has(this.#scheme.value) ? this.#scheme.value : "";
    const options = [...schemes].sort().map((scheme) => new Option(scheme, scheme));
    this.#scheme.replaceChildren(new Option("All schemes", ""), ...options);
    Object.assign(this.#scheme, { value: chosen, hidden: schemes.size < 2 });
    if (!chosen) return nodes;
    return nodes.map((node) => ({
      ...node,
      codes: node.codes?.filter((x) => x.scheme === chosen),
    }));
  }

  /** The selected label if it is in view, else the first that is. */
  #anchor() {
    const { labels } = this.stage.seen;
    return labels.find((label) => label.node.id === this.stage.selected) ?? labels.at(0);
  }

  /** @param {number | null | undefined} id */
  #boxOf(id) {
    return this.stage.scene.labels.find((label) => label.node.id === id)?.box;
  }

  /** A notice that is left out stands for the next message. @param {number | null | undefined} id */
  #reveal(id) {
    const box = this.#boxOf(this.#graph.nodes.find((node) => node.id >= (id ?? Infinity))?.id);
    if (box) this.camera.reveal(box);
  }

  /** @param {PointerEvent} event */
  #click(event) {
    const node = this.stage.nodeAt(event);
    const linking = node && this.#layout !== "overview" && this.editing?.pick(node, event.shiftKey);
    if (!linking) this.select(node?.id ?? null);
  }

  #nextDifference() {
    const differing = this.#graph.nodes.filter((node) => node.differences);
    const after = this.stage.selected ?? -1;
    this.select((differing.find((node) => node.id > after) ?? differing.at(0))?.id);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const { nodes, edges } = this.#graph;
    const at = this.stage.selected;
    const [first, node] = [this.#anchor()?.node.id, this.node(at)];
    /** @type {Record<string, () => unknown>} */
    const keys = {
      ArrowDown: () => this.select(at === null ? first : nodes.find(({ id }) => id > at)?.id),
      ArrowUp: () => this.select(at === null ? first : nodes.findLast(({ id }) => id < at)?.id),
      ArrowLeft: () => this.select(edges.findLast((edge) => edge.from === at)?.to),
      ArrowRight: () => this.select(edges.find((edge) => edge.to === at)?.from),
      Enter: () => node && this.editing?.pick(node, false),
      Escape: () => this.editing?.cancel(),
      "+": () => this.#zoom(STEP),
      "=": () => this.#zoom(STEP),
      "-": () => this.#zoom(1 / STEP),
      0: () => this.#fit(),
      n: () => this.#nextDifference(),
    };
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  }

  /** The selected message's conversation, else the one with most messages in view; or everything. */
  #figured() {
    const { nodes, edges } = this.#graph;
    if (this.#scope.value === "all" || this.#layout === "overview") return this.#graph;
    const conversation = conversationOf(edges);
    const inView = Map.groupBy(this.stage.seen.labels, (label) => conversation(label.node.id));
    const [fullest] = [...inView].sort((a, b) => b[1].length - a[1].length).at(0) ?? [-1];
    const wanted = conversation(nodes.find(({ id }) => id === this.stage.selected)?.id ?? fullest);
    return {
      nodes: nodes.filter(({ id }) => conversation(id) === wanted),
      edges: edges.filter(({ from }) => conversation(from) === wanted),
    };
  }

  /** @param {"svg" | "png" | "csv"} format */
  async #save(format) {
    const { network, stage } = this;
    const graph = this.#figured();
    const drawn = () => figure(network, graph, SCENES[this.#layout](graph, ROOM), stage.library);
    const files = {
      svg: () => asSvg(drawn()),
      png: () => asPng(drawn()),
      csv: () => asCsv(network, graph),
    };
    const href = URL.createObjectURL(await files[format]());
    make("a", { href, download: `reply-graph.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

/**
 * A tree suits one conversation with more branches than depth: a chain would run off to the right.
 * @param {Graph} graph
 * @returns {Layout}
 */
function bestLayout(graph) {
  if (graph.nodes.length > LARGE) return "overview";
  const places = forest(graph);
  const single = places.length > 1 && places[0].conversation === last(places).conversation;
  const branches = places.filter((place) => !place.first).length;
  return single && places.every((place) => place.depth < branches) ? "tree" : "timeline";
}
