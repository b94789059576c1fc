/** What a graph's marks mean, under the graph and in its figure. Only marks in use are listed. */

import { make } from "./controls.js";
import { fill, outline } from "./pen.js";
import { paintShape } from "./sketch.js";
import { svgOf } from "./svg.js";

/** @import { Pen } from "./pen.js" */
/** @import { Theme } from "./theme.js" */
/** @import { EdgeKind, Graph, Label, Mark, Styles } from "./types.js" */

/**
 * @typedef {object} Key
 * @property {string} text
 * @property {EdgeKind} [line]
 * @property {"dot" | "diamond" | "square" | "ring" | "tile" | "guess" | "frame"} [shape]
 * @property {string} [colour] The theme's ink without it.
 */

export const KEY_WIDTH = 24;

/** @param {{codes?: Mark[]}[]} nodes @param {{codes?: Mark[]}[]} edges @returns {Key[]} */
export function codeKeys(nodes, edges) {
  /** @param {{codes?: Mark[]}[]} items */
  const distinct = (items) => {
    const marks = items.flatMap((item) => item.codes ?? []);
    const byName = new Map(marks.map((mark) => [`${mark.scheme} ${mark.name}`, mark]));
    return [...byName.keys()].sort().map((name) => /** @type {Mark} */ (byName.get(name)));
  };
  /** Codes of two schemes may have one name. @param {Mark[]} marks */
  const labelled = (marks) =>
    marks.map(({ scheme, name, colour }) => {
      const isShared = marks.some((other) => other.name === name && other.scheme !== scheme);
      return { text: isShared ? `${scheme}: ${name}` : name, colour };
    });
  return [
    ...labelled(distinct(nodes)).map((label) => key({ ...label, shape: "dot" })),
    ...labelled(distinct(edges)).map((label) => key({ ...label, line: "decided" })),
  ];
}

/** @param {Graph} graph @param {string[]} layers @param {Theme} theme @returns {Key[]} */
export function graphKeys(graph, [first, second], theme) {
  const { nodes, edges } = graph;
  const kinds = new Set([
    ...edges.map((edge) => edge.kind),
    ...(second ? ["first", "second"] : []),
  ]);
  /** @type {Key[]} */
  const lines = [
    { line: "decided", text: "link" },
    { line: "suggested", text: "suggested link" },
    { line: "shared", text: "both", colour: theme.faint },
    { line: "first", text: `only ${first}`, colour: theme.first },
    { line: "second", text: `only ${second}`, colour: theme.second },
    { line: "uncompared", text: "reviewed in one", colour: theme.faint },
  ];
  const guessed = [...nodes, ...edges].some(({ codes }) => codes?.some((mark) => mark.guessed));
  return [
    ...lines.filter(({ line }) => line && kinds.has(line)),
    nodes.some((node) => node.differences) &&
      key({ shape: "frame", text: "≠ parents or codes differ", colour: theme.differs }),
    nodes.some((node) => node.starts) && key({ shape: "ring", text: "starts a conversation" }),
    nodes.some((node) => node.problem) && key({ shape: "diamond", text: "has a problem" }),
    nodes.some((node) => node.resolution) && key({ shape: "square", text: "has a resolution" }),
    guessed && key({ shape: "guess", text: "suggested code" }),
    ...codeKeys(nodes, edges),
  ].filter((found) => !!found);
}

/** @param {Label[]} tiles @returns {Key[]} */
export const overviewKeys = (tiles) => [
  { shape: "tile", text: "a conversation: wider and stronger for more messages" },
  ...codeKeys(
    tiles.map((tile) => tile.node),
    [],
  ),
];

/** @param {Key[]} keys @param {Theme} theme @param {Styles} styles */
export const legend = (keys, theme, styles) =>
  keys.map((key) => {
    const sample = svgOf(KEY_WIDTH, 16, (pen) => paintKey(pen, theme, styles, key, 0, 8));
    return make("span", {}, sample, key.text);
  });

/** @param {Pen} pen @param {Theme} theme @param {Styles} styles @param {Key} key @param {number} x @param {number} y */
export function paintKey(pen, theme, { edgeKinds }, { line, shape, colour = theme.ink }, x, y) {
  const centre = { x: x + KEY_WIDTH - 8, y };
  const box = { x: x + 2, y: y - 5.5, width: KEY_WIDTH - 4, height: 11 };
  if (line) {
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(x + KEY_WIDTH, y);
    outline(pen, colour, edgeKinds[line].width, edgeKinds[line].dashes);
  } else if (shape === "tile") {
    fill(pen, box, 2, theme.rule);
  } else if (shape === "guess" || shape === "frame") {
    fill(pen, box, 6, theme.paper);
    outline(pen, colour, 1, shape === "guess" ? [3, 2] : []);
  } else {
    const [hollow, solid] = [theme.paper, colour].map((background) => ({
      border: colour,
      background,
    }));
    if (shape === "ring") paintShape(pen, { shape: "dot", size: 6.5 }, centre, hollow);
    const size = shape === "ring" ? 2.5 : shape === "diamond" ? 5 : 4;
    paintShape(pen, { shape: shape === "ring" ? "dot" : `${shape}`, size }, centre, solid);
  }
}

/** Gives an object literal its type. @param {Key} key */
const key = (key) => key;
