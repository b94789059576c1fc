/** The graph beside the transcript: a window around the editor's cursor. */

import { button, choice, group, hintOnHover, LAYOUT_TITLES, make, mount } from "./controls.js";
import { within } from "./layout.js";
import { codeKeys, legend } from "./legend.js";
import { rowScene } from "./rows.js";
import { loadLibrary, Stage } from "./stage.js";

/** @import { Graph, Mark } from "./types.js" */

/**
 * @typedef {object} PaneMessage
 * @property {number} position
 * @property {string | null} author
 * @property {string} text
 * @property {readonly number[] | null} parents Null where unknown; empty starts a conversation.
 * @property {boolean} decided False where the parents are a suggestion.
 * @property {string} [words] Its text without quotes and signature.
 * @property {string} [problem]
 * @property {string} [resolution]
 * @property {Mark[]} [codes]
 * @property {Record<number, Mark[]>} [linkCodes] By parent.
 * @property {boolean} [notice]
 */

const SCALES = [0.5, 0.65, 0.8, 1, 1.25, 1.5];

/**
 * @param {HTMLElement} element The pane fills it.
 * @param {{onSelect: (position: number) => void, onLink: (position: number) => void}} handlers
 */
export function createGraphView(element, { onSelect, onLink }) {
  /** @type {Graph} */
  let graph = { nodes: [], edges: [] };
  /** @type {"timeline" | "tree"} */
  let layout = "timeline";
  let [cursor, scrolled, zoom] = [0, 0, SCALES.indexOf(1)];
  let before = new Map();
  /** @type {Stage | undefined} */
  let stage;

  const layouts = choice(LAYOUT_TITLES, (name) => {
    layout = name;
    draw();
  });
  const link = button(
    "Link",
    "Then click the message that this one replies to (or Shift-click)",
    () => arm(link.ariaPressed !== "true"),
  );
  const zooms = group(
    button("−", "Zoom out", () => zoomBy(-1)),
    button("+", "Zoom in", () => zoomBy(1)),
  );
  const canvas = make("div", { className: "stage", role: "img", ariaLabel: "Reply graph" });
  const toolbar = make("div", { className: "toolbar" }, layouts.element, group(link), zooms);
  const keys = make("div", { className: "legend" });
  let listed = "";
  const host = mount(element, make("div", { className: "pane" }, toolbar, canvas, keys));
  host.addEventListener("mousedown", (event) => event.preventDefault()); // The editor keeps focus.
  arm(false);

  loadLibrary().then((library) => {
    stage = new Stage(canvas, library, draw);
    hintOnHover(stage);
  });
  canvas.addEventListener("click", (event) => {
    const node = stage?.nodeAt(event);
    if (!node) return;
    if (!event.shiftKey && link.ariaPressed !== "true") onSelect(node.id);
    else if (node.id < cursor) onLink(node.id);
    arm(false);
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    scrolled += event.deltaY;
    draw();
  });

  /** @param {boolean} armed */
  function arm(armed) {
    link.ariaPressed = `${armed}`;
  }

  /** @param {number} steps */
  function zoomBy(steps) {
    zoom = within(zoom + steps, 0, SCALES.length - 1);
    draw();
  }

  function draw() {
    layouts.show(layout);
    if (!stage) return;
    stage.camera = { x: 0, y: 0, scale: SCALES[zoom] };
    const { width, height } = stage.view;
    const scene = rowScene(graph, { layout, cursor, width, height, scrolled, before });
    [before, scrolled] = [scene.lanes, scene.scrolled];
    Object.assign(stage, { scene, selected: cursor }).draw();
    const coded = codeKeys(
      scene.labels.map((label) => label.node),
      scene.lines,
    );
    const listing = JSON.stringify([coded, stage.theme.ink]);
    if (listing !== listed) keys.replaceChildren(...legend(coded, stage.theme, stage.library));
    listed = listing;
  }

  return {
    /** @param {{cursor: number, messages: PaneMessage[]}} window Ascending; gaps are allowed. */
    show(window) {
      if (window.cursor !== cursor) scrolled = 0;
      cursor = window.cursor;
      graph = graphOf(window.messages);
      draw();
    },
    destroy() {
      stage?.destroy();
      host.remove();
    },
  };
}

/** @param {PaneMessage[]} messages @returns {Graph} */
function graphOf(messages) {
  const kindOf = (/** @type {PaneMessage} */ message) =>
    message.decided ? "decided" : "suggested";
  return {
    nodes: messages.map((message) => ({
      ...message,
      id: message.position,
      label: message.author ?? `#${message.position + 1}`,
      state: message.parents ? kindOf(message) : "unknown",
      starts: message.parents?.length === 0,
    })),
    edges: messages.flatMap((message) =>
      (message.parents ?? []).map((to) => ({
        from: message.position,
        to,
        kind: kindOf(message),
        codes: message.linkCodes?.[to],
      })),
    ),
  };
}
