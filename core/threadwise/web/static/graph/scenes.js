/** The scenes of the Graph page: a timeline, a tree and an overview of a whole stream. */

import { arc, conversationOf, forest, lanes, last } from "./layout.js";

/** @import { Dot, Graph, Label, Node, Scene } from "./types.js" */
/** @typedef {{width: number, height: number}} Size */

const CARD = 56;
const GAP = 10;
const MARGIN = 16;
const AXIS = 76;
const BRANCH = { enabled: true, type: "cubicBezier", forceDirection: "horizontal", roundness: 0.6 };

/**
 * Time runs down the page. A conversation keeps one lane, which is free again once it has ended.
 * @param {Graph} graph
 * @param {Size} room
 * @returns {Scene}
 */
export function timeline({ nodes, edges }, room) {
  const ids = nodes.map((node) => node.id);
  const conversations = [...Map.groupBy(ids, conversationOf(edges)).values()];
  const laneOf = lanes(conversations);
  const count = 1 + conversations.reduce((most, [id]) => Math.max(most, laneOf.get(id) ?? 0), 0);
  const pitch = Math.max(230, Math.min((room.width - AXIS - MARGIN) / count, 720));
  const rail = 0.17 * pitch;
  const rank = new Map(conversations.flatMap((members) => members.map((id, n) => [id, n])));

  /** @type {number[]} */
  const freeFrom = [];
  /** @type {Map<number, Dot>} */
  const dots = new Map();
  let y = MARGIN;
  const labels = nodes.map((node) => {
    const lane = laneOf.get(node.id) ?? 0;
    const opens = rank.get(node.id) === 0;
    y = Math.max(y + CARD / 2, (freeFrom[lane] ?? 0) + (opens ? GAP : 0));
    freeFrom[lane] = y + CARD + GAP;
    const dot = { id: node.id, node, hue: lane, x: AXIS + lane * pitch + rail, y };
    dots.set(node.id, dot);
    return cardBeside(dot, node, pitch - rail - 28);
  });
  const dot = (/** @type {number} */ id) => /** @type {Dot} */ (dots.get(id));
  const lines = edges.map(({ from, to, kind }) => {
    const passed = (rank.get(from) ?? 0) - (rank.get(to) ?? 0) - 1;
    const smooth = arc(dot(from).y - dot(to).y, passed, rail - 4);
    return { from: dot(from), to: dot(to), kind, smooth };
  });
  const bands = conversations.map((members) => {
    const [{ x, y, hue }, end] = [dot(members[0]), dot(last(members))];
    const height = end.y - y + CARD + 12;
    return { hue, box: { x: x - rail, y: y - CARD / 2 - 6, width: pitch - 8, height } };
  });
  const [width, height] = [AXIS + count * pitch + MARGIN, y + CARD];
  return { dots: [...dots.values()], lines, labels, bands, width, height, axis: true };
}

/**
 * Replies branch to the right, one conversation below another.
 * @param {Graph} graph
 * @returns {Scene}
 */
export function tree(graph) {
  const [card, pitch] = [196, 262];
  /** @type {Map<number, Dot[]>} Where lines end and start: at a card's left and right. */
  const ends = new Map();
  let [y, hue, width, previous] = [MARGIN - CARD / 2 - 2 * GAP, -1, 0, -1];
  const labels = forest(graph).map(({ node, depth, first, conversation }) => {
    if (!first) y += CARD + GAP;
    if (conversation !== previous) [y, hue, previous] = [y + GAP, hue + 1, conversation];
    const dot = { id: node.id, node, hue, x: MARGIN + 12 + depth * pitch, y };
    const label = cardBeside(dot, node, card);
    ends.set(node.id, [dot, { id: `${node.id} right`, hue, x: label.box.x + card + 2, y }]);
    width = Math.max(width, label.box.x + card + MARGIN);
    return label;
  });
  const end = (/** @type {number} */ id) => /** @type {Dot[]} */ (ends.get(id));
  const lines = graph.edges.map(({ from, to, kind }) => {
    const [[reply], [, parent]] = [end(from), end(to)];
    return { from: reply, to: parent, kind, smooth: reply.y !== parent.y && BRANCH };
  });
  const dots = [...ends.values()].map(([dot]) => dot);
  return { dots, lines, labels, bands: [], width, height: y + CARD };
}

/**
 * A tile for each conversation, wider for more messages, in rows that read like text.
 * @param {Graph} graph
 * @param {Size} room
 * @returns {Scene}
 */
export function overview({ nodes, edges }, room) {
  const conversation = conversationOf(edges);
  const tiles = [...Map.groupBy(nodes, (node) => conversation(node.id)).values()]
    .filter((members) => members.length > 1 || members[0].state !== "unknown")
    .map((members) => ({ node: summary(members), size: 70 + 56 * Math.sqrt(members.length) }));
  const pitch = CARD + 6;
  const length = tiles.reduce((sum, tile) => sum + tile.size, 0);
  const width = Math.max(room.width, Math.sqrt((length * pitch * room.width) / room.height));
  const usable = width - 2 * MARGIN;

  /** @type {Label[]} */
  const labels = [];
  let y = MARGIN;
  for (let start = 0, end = 0; start < tiles.length; start = end, y += pitch) {
    let used = 0;
    while (end < tiles.length && used < 0.93 * usable) used += tiles[end++].size;
    const stretch = end < tiles.length ? usable / used : Math.min(usable / used, 1.5);
    let x = MARGIN;
    for (const { node, size } of tiles.slice(start, end)) {
      const box = { x, y, width: size * stretch - 6, height: CARD };
      labels.push({ node, box, hue: 0, form: "tile" });
      x += size * stretch;
    }
  }
  return { dots: [], lines: [], labels, bands: [], width, height: y + MARGIN };
}

/** A whole conversation, under the id of its first message. @param {Node[]} members @returns {Node} */
function summary(members) {
  const [first] = members;
  const differences = members.flatMap((node) => node.differences ?? []);
  const problem = members.find((node) => node.problem)?.problem;
  return {
    ...first,
    label: `${members.length.toLocaleString("en")} · ${first.label}`,
    problem,
    resolution: members.find((node) => node.resolution)?.resolution,
    differences: differences.length ? differences : undefined,
  };
}

/** @param {Dot} dot @param {Node} node @param {number} width @returns {Label} */
function cardBeside({ x, y, hue }, node, width) {
  return { node, hue, form: "card", box: { x: x + 14, y: y - CARD / 2, width, height: CARD } };
}
