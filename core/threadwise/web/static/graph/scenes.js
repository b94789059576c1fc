/** The Graph page's scenes that show every message: the timeline and the tree. */

import { conversationOf, forest, lanes, last, ranks, tracks, within } from "./layout.js";

/** @import { Box, Dot, Graph, Label, Scene, Size } from "./types.js" */

export const CARD = 56;
const SLIM_CARD = 40;
const GAP = 10;
export const MARGIN = 16;
const AXIS = 76;
const TRACK = 8;
const WIDEST_RAIL = 200;
const BRANCH = { enabled: true, type: "cubicBezier", forceDirection: "horizontal", roundness: 0.6 };

/**
 * Time runs down the page. A conversation keeps one lane, which is free again once it has ended.
 * Cards stand in their lanes where those all fit, and else in one column beside narrow lanes.
 * @param {Graph} graph
 * @param {Size} room
 * @returns {Scene}
 */
export function timeline({ nodes, edges }, room) {
  const ids = nodes.map((node) => node.id);
  const conversation = conversationOf(edges);
  const conversations = [...Map.groupBy(ids, conversation).values()];
  const [laneOf, rank] = [lanes(conversations), ranks(conversations)];
  const linked = [...Map.groupBy(edges, (edge) => conversation(edge.from)).values()];
  const trackOf = new Map(linked.flatMap((links) => [...tracks(links, rank)]));
  const count = 1 + conversations.reduce((most, [id]) => Math.max(most, laneOf.get(id) ?? 0), 0);
  /** @type {number[]} */
  const trackCounts = Array(count).fill(0);
  for (const [{ from }, track] of trackOf) {
    const lane = laneOf.get(from) ?? 0;
    trackCounts[lane] = Math.max(trackCounts[lane], track);
  }
  const gaps = trackCounts.map((n) => Math.min(count > 6 ? 5 : TRACK, WIDEST_RAIL / (n || 1)));
  const rails = trackCounts.map((n, lane) => (n ? 20 + n * gaps[lane] : 13));
  const spare = room.width - AXIS - MARGIN - rails.reduce((sum, rail) => sum + rail);
  const wide = spare / count >= 200;
  const pitch = wide ? Math.min(spare / count, 760) : 14;
  const lefts = [AXIS];
  for (const rail of rails) lefts.push(last(lefts) + rail + pitch);
  const column = last(lefts) + 6;
  const cardWidth = wide ? pitch - 28 : within(room.width - MARGIN - column, 380, 900);
  const height = cardWidth > 420 ? SLIM_CARD : CARD;

  /** @type {number[]} For each column of cards, the first free place. */
  const freeFrom = [];
  /** @type {Map<number, Dot>} */
  const dots = new Map();
  let y = MARGIN;
  /** @type {Label[]} */
  const labels = nodes.map((node) => {
    const lane = laneOf.get(node.id) ?? 0;
    const stack = wide ? lane : 0;
    y = Math.max(y + height / 2, (freeFrom[stack] ?? 0) + (rank.get(node.id) ? 0 : GAP));
    freeFrom[stack] = y + height + 5;
    const x = lefts[lane] + rails[lane];
    dots.set(node.id, { id: node.id, node, hue: lane, x, y });
    const box = { x: wide ? x + 14 : column, y: y - height / 2, width: cardWidth, height };
    return { node, hue: lane, form: "card", box, leader: wide ? undefined : x };
  });
  const dot = (/** @type {number} */ id) => /** @type {Dot} */ (dots.get(id));
  const lines = edges.map((edge) => {
    const [from, to, number] = [dot(edge.from), dot(edge.to), trackOf.get(edge)];
    const track = number && from.x - 14 - number * gaps[from.hue];
    return { ...edge, from, to, track, smooth: false };
  });
  const bands = conversations.map((members) => {
    const [first, end] = [dot(members[0]), dot(last(members))];
    const rail = rails[first.hue];
    const [x, y] = [first.x - rail, first.y - height / 2 - 5];
    const size = { width: rail + pitch - (wide ? 8 : 2), height: end.y - first.y + height + 10 };
    return { hue: first.hue, box: { x, y, ...size } };
  });
  const width = (wide ? column - 6 : column + cardWidth) + MARGIN;
  return { dots: [...dots.values()], lines, labels, bands, width, height: y + CARD, axis: true };
}

/**
 * Replies branch to the right, one conversation below another. A first reply stays level with its
 * parent, and each such chain rises as far as the columns that it crosses are free.
 * @param {Graph} graph
 * @returns {Scene}
 */
export function tree(graph) {
  const [card, pitch] = [190, 250];
  /** @type {ReturnType<typeof forest>[]} */
  const chains = [];
  for (const place of forest(graph)) {
    if (place.first) last(chains).push(place);
    else chains.push([place]);
  }
  /** @type {Map<number, Dot[]>} Where lines end and start: at a card's left and right. */
  const ends = new Map();
  /** @type {Label[]} */
  const labels = [];
  /** @type {number[]} For each depth, the first free place. */
  let freeFrom = [];
  let [top, bottom, hue, width, current] = [0, MARGIN - GAP, -1, 0, -1];
  for (const chain of chains) {
    const [head] = chain;
    if (head.conversation !== current) {
      [freeFrom, top, current] = [[], bottom + GAP + CARD / 2, head.conversation];
    }
    if (head.depth <= 1) hue++;
    const y = chain.reduce((lowest, { depth }) => Math.max(lowest, freeFrom[depth] ?? 0), top);
    bottom = Math.max(bottom, y + CARD / 2 + GAP);
    for (const { node, depth } of chain) {
      freeFrom[depth] = y + CARD + GAP;
      const x = MARGIN + 12 + depth * pitch;
      const box = { x: x + 14, y: y - CARD / 2, width: card, height: CARD };
      const right = { id: `${node.id} right`, hue, x: box.x + card + 2, y };
      ends.set(node.id, [{ id: node.id, node, hue, x, y }, right]);
      labels.push({ node, hue, form: "card", box });
      width = Math.max(width, right.x + MARGIN);
    }
  }
  const end = (/** @type {number} */ id) => /** @type {Dot[]} */ (ends.get(id));
  const lines = graph.edges.map(({ from, to, kind, codes }) => {
    const [[reply], [, parent]] = [end(from), end(to)];
    return { from: reply, to: parent, kind, codes, smooth: reply.y !== parent.y && BRANCH };
  });
  const dots = [...ends.values()].map(([dot]) => dot);
  return { dots, lines, labels, bands: [], width, height: bottom + MARGIN };
}

/**
 * All of a scene that is too long to read at once, with a bar in place of each card.
 * @param {Scene} scene
 * @param {Size} room
 * @returns {Scene}
 */
export function squeezed(scene, room) {
  const across = Math.min(1, room.width / scene.width);
  const down = Math.min(1, (room.height - 3 * MARGIN) / scene.height);
  // Narrow lanes take the room that their column of cards no longer needs.
  const column = scene.labels.find((label) => label.leader)?.box.x;
  const stretch = column && (room.width - AXIS - 100) / (column - AXIS);
  const left = (/** @type {number} */ x) => (stretch ? AXIS + (x - AXIS) * stretch : x * across);
  /** @template {{x: number, y: number}} T @param {T} point */
  const moved = (point) => ({ ...point, x: left(point.x), y: 2 * MARGIN + point.y * down });
  /** @param {Box} box */
  const shrunk = (box) => ({
    ...moved(box),
    width: Math.min(left(box.x + box.width), room.width - MARGIN) - left(box.x),
    height: box.height * down,
  });
  return {
    ...room,
    axis: scene.axis,
    squeeze: within(3 * Math.min(across, down), 0.3, 0.8),
    dots: scene.dots.map(moved),
    lines: scene.lines.map(({ from, to, track, ...line }) => ({
      ...line,
      from: moved(from),
      to: moved(to),
      track: track && left(track),
    })),
    labels: scene.labels.map(({ node, hue, box }) => ({
      node,
      hue,
      box: shrunk(box),
      form: "bar",
    })),
    bands: scene.bands.map(({ hue, box }) => ({ hue, box: shrunk(box) })),
  };
}
