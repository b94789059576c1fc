/** A graph as a figure for a paper: whole, on white, with its title and legend. */

import { make, named } from "./controls.js";
import { graphKeys, KEY_WIDTH, overviewKeys, paintKey } from "./legend.js";
import { paintBelow, paintAbove } from "./paint.js";
import { fill, widthOf, write } from "./pen.js";
import { MARGIN } from "./scenes.js";
import { sketch } from "./sketch.js";
import { ruler, svgOf } from "./svg.js";
import { muted, PRINT } from "./theme.js";

/** @import { Graph, Mark, Network, Scene, Styles } from "./types.js" */

export const ROOM = { width: 860, height: 600 };
const HEAD = 58;
const KEY_ROW = 20;
// Browsers refuse a larger canvas.
const LONGEST_SIDE = 32_000;
const MOST_PIXELS = 120e6;

/** @param {Network} network @param {Graph} graph @param {Scene} scene @param {Styles} styles */
export function figure({ title, layers }, graph, scene, styles) {
  const theme = layers.length > 1 ? muted(PRINT) : PRINT;
  const width = Math.ceil(Math.max(scene.width, 560));
  const keys = scene.dots.length ? graphKeys(graph, layers, theme) : overviewKeys(scene.labels);
  const font = `12px ${theme.face}`;
  let [x, y] = [MARGIN, scene.height + KEY_ROW / 2];
  const placed = keys.map((key) => {
    const length = Math.min(width - 2 * MARGIN, KEY_WIDTH + 24 + widthOf(ruler, key.text, font));
    if (x + length > width) [x, y] = [MARGIN, y + KEY_ROW];
    return { key, length, y, x: (x += length) - length };
  });
  const height = Math.ceil(HEAD + y + KEY_ROW);
  const guesses = graph.edges.filter((edge) => edge.kind === "suggested").length;
  const counts = [`messages: ${graph.nodes.length}`, `links: ${graph.edges.length}`];
  if (layers.length === 1) counts.push(`of which suggested: ${guesses}`);

  return svgOf(width, height, (pen) => {
    fill(pen, { x: 0, y: 0, width, height }, 0, theme.paper);
    write(pen, title, `600 16px ${theme.face}`, theme.ink, MARGIN, 24, width - 2 * MARGIN, 1);
    const note = `${layers.join(" against ")} (${counts.join(", ")})`;
    write(pen, note, font, theme.faint, MARGIN, 44, width - 2 * MARGIN, 1);
    pen.translate(0, HEAD);
    paintBelow(pen, theme, scene);
    sketch(pen, theme, styles, scene);
    paintAbove(pen, theme, scene, { scale: 1, selected: null });
    pen.textAlign = "left";
    for (const { key, x, y, length } of placed) {
      paintKey(pen, theme, styles, key, x, y);
      write(pen, key.text, font, theme.ink, x + KEY_WIDTH + 5, y, length, 1);
    }
  });
}

/** @param {SVGElement} svg */
export const asSvg = (svg) =>
  new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });

/** Three times as sharp as the screen, or as near to that as a canvas can be. @param {SVGElement} svg */
export async function asPng(svg) {
  const text = new XMLSerializer().serializeToString(svg);
  const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const { naturalWidth: width, naturalHeight: height } = image;
  const limits = [LONGEST_SIDE / Math.max(width, height), (MOST_PIXELS / width / height) ** 0.5];
  const scale = Math.min(3, ...limits);
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

/** A row for each link, and for each message without one. @param {Network} network @param {Graph} graph */
export function asCsv({ nodes: all }, { nodes, edges }) {
  const names = new Map(all.map((node) => [node.id, node.name]));
  const links = Map.groupBy(edges, (edge) => edge.from);
  const codes = (/** @type {Mark[]} */ marks = []) => marks.map(named).join("; ");
  const rows = nodes.flatMap((node) =>
    (links.get(node.id) ?? [undefined]).map((link) => [
      ...[node.name, node.label, node.time, codes(node.codes)],
      ...[link && names.get(link.to), link?.kind ?? node.state, codes(link?.codes)],
    ]),
  );
  // An apostrophe keeps a spreadsheet from running the cell.
  const cell = (text = "") =>
    `"${text.replace(/^(?=[\t\r\n]|\s*[=+@＝＋－＠-])/, "'").replaceAll('"', '""')}"`;
  const lines = rows.map((row) => `${row.map((text) => cell(text))}\r\n`);
  return new Blob(["\ufeffmessage,author,time,codes,parent,link,link_codes\r\n", ...lines]);
}
