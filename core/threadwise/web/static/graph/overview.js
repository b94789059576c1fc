/** The Graph page's scene for a large stream. */

import { conversationOf } from "./layout.js";
import { CARD, MARGIN } from "./scenes.js";

/** @import { Graph, Label, Node, Scene, Size } from "./types.js" */

/** @param {Node} tile */
const widthOf = ({ messages = 1 }) => 70 + 60 * Math.sqrt(messages);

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
    .map((members) => summary(members));
  const pitch = CARD + 6;
  const length = tiles.reduce((sum, tile) => sum + widthOf(tile), 0);
  const width = Math.max(room.width, Math.sqrt((1.12 * length * pitch * room.width) / room.height));
  const usable = width - 2 * MARGIN;

  /** @type {Label[]} */
  const labels = [];
  let y = MARGIN;
  for (let start = 0, end = 0; start < tiles.length; start = end, y += pitch) {
    let used = 0;
    while (end < tiles.length && used < 0.93 * usable) used += widthOf(tiles[end++]);
    const stretch = end < tiles.length ? usable / used : Math.min(usable / used, 1.5);
    let x = MARGIN;
    for (const node of tiles.slice(start, end)) {
      const size = widthOf(node);
      const box = { x, y, width: size * stretch - 6, height: CARD };
      labels.push({ node, box, hue: 0, form: "tile" });
      x += size * stretch;
    }
  }
  return { dots: [], lines: [], labels, bands: [], width, height: y + MARGIN };
}

/**
 * A whole conversation, under the id of its first message, with its commonest code first.
 * @param {Node[]} members
 * @returns {Node}
 */
function summary(members) {
  const [first] = members;
  const count = members.length.toLocaleString("en") + (members.length > 3 ? " messages" : "");
  const differences = members.flatMap((node) => node.differences ?? []);
  const problem = members.find((node) => node.problem)?.problem;
  const marks = members.flatMap((node) => node.codes ?? []);
  const codes = [...Map.groupBy(marks, ({ scheme, name }) => `${scheme} ${name}`).values()]
    .sort((a, b) => b.length - a.length)
    .map((alike) => alike.find((mark) => !mark.guessed) ?? alike[0]);
  return {
    ...first,
    label: `${count} · ${first.label}`,
    messages: members.length,
    problem,
    codes,
    resolution: members.find((node) => node.resolution)?.resolution,
    differences: differences.length ? differences : undefined,
  };
}
