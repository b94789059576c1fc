/** The narrow scene beside the transcript: one row a message, around the cursor. */

import { arc, conversationOf, forest, lanes, ranks, within } from "./layout.js";

/** @import { Dot, Graph, Node, Scene } from "./types.js" */

const ROW = 38;
const MARGIN = 18;
const ELBOW = { enabled: true, type: "horizontal", roundness: 1 };

/**
 * @param {Graph} graph
 * @param {object} view
 * @param {"timeline" | "tree"} view.layout
 * @param {number} view.cursor
 * @param {number} view.width
 * @param {number} view.height
 * @param {number} view.scrolled How far the reader has scrolled away from the cursor.
 * @param {Map<number, number>} view.before The lanes of the last scene.
 * @returns {Scene & {lanes: Map<number, number>, scrolled: number}}
 */
export function rowScene(graph, { layout, cursor, width, height, scrolled, before }) {
  const tree = layout === "tree" ? forest(graph) : null;
  const order = tree?.map((place) => place.node) ?? graph.nodes;
  const count = Math.floor(height / ROW);
  const lastStart = Math.max(0, order.length - count);
  const at = order.findIndex((node) => node.id === cursor);
  const home = within(at - Math.floor(0.66 * count), 0, lastStart);
  scrolled = within(scrolled, -home * ROW, (lastStart - home) * ROW);
  const start = home + Math.round(scrolled / ROW);
  const rows = order.slice(start, start + count);
  const shown = start === home ? withParents(rows, graph, cursor) : rows;
  const rowOf = new Map(shown.map((node, row) => [node.id, row]));
  const edges = graph.edges.filter((edge) => rowOf.has(edge.from));
  const ids = [...new Set([...rowOf.keys(), ...edges.map((edge) => edge.to)])].sort(
    (a, b) => a - b,
  );
  const conversations = [...Map.groupBy(ids, conversationOf(graph.edges)).values()];
  const laneOf = lanes(conversations, before);
  const rank = ranks(conversations);

  const columnOf = tree ? new Map(tree.map((place) => [place.node.id, place.forks])) : laneOf;
  const columns = 1 + Math.max(0, ...shown.map((node) => columnOf.get(node.id) ?? 0));
  const gutter = Math.min(0.3 * width, 150);
  // Lanes narrow in steps, so that they seldom move.
  const pitch = gutter / (tree ? Math.max(7, columns) : 3 * Math.ceil(columns / 3));

  /** @type {Map<number, Dot>} */
  const dots = new Map();
  for (const id of ids) {
    const [row, column] = [rowOf.get(id), columnOf.get(id) ?? 0];
    dots.set(id, {
      id,
      x: tree ? MARGIN + column * pitch : gutter - column * pitch,
      y: ((row ?? -1.5) + 0.5) * ROW,
      hue: laneOf.get(id) ?? 0,
      node: row === undefined ? undefined : shown[row],
    });
  }
  const dot = (/** @type {number} */ id) => /** @type {Dot} */ (dots.get(id));

  const lines = edges.map(({ from, to, kind, codes }) => {
    const passed = (rank.get(from) ?? 0) - (rank.get(to) ?? 0) - 1;
    const length = dot(from).y - dot(to).y;
    const inLine = tree ? Math.round(Math.abs(length) / ROW) - 1 : passed;
    const smooth = dot(from).x === dot(to).x ? arc(Math.abs(length), inLine, 0.8 * pitch) : ELBOW;
    return { from: dot(from), to: dot(to), kind, codes, smooth };
  });
  const labels = shown.map((node) => {
    const { x, y, hue } = dot(node.id);
    const left = (tree ? x : gutter) + 14;
    const box = { x: left, y: y - ROW / 2 + 1, width: width - left - 4, height: ROW - 2 };
    return { node, box, hue, form: /** @type {const} */ ("row") };
  });
  return {
    dots: [...dots.values()],
    lines,
    labels,
    bands: [],
    width,
    height,
    lanes: laneOf,
    scrolled,
  };
}

/**
 * The rows that fit, with the cursor's other parents pinned on top in place of the first few.
 * @param {Node[]} rows
 * @param {Graph} graph
 * @param {number} cursor
 */
function withParents(rows, { nodes, edges }, cursor) {
  const parents = new Set(edges.filter((edge) => edge.from === cursor).map((edge) => edge.to));
  const pinned = nodes.filter((node) => parents.has(node.id) && !rows.includes(node));
  const spare = rows.filter(({ id }) => id !== cursor && !parents.has(id)).slice(0, pinned.length);
  return [...pinned, ...rows.filter((node) => !spare.includes(node))];
}
