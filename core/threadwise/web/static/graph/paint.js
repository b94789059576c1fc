/** What vis-network does not draw: labels, conversation backdrops and the rings on first posts. */

import { hueOf } from "./theme.js";

/** @import { Band, Box, Dot, Label, Node } from "./types.js" */
/** @import { Theme } from "./theme.js" */
/** @typedef {CanvasRenderingContext2D} Pen */

const FACE = "system-ui, sans-serif";
const [NAME, BODY, CHIP] = [`600 12px ${FACE}`, `12px ${FACE}`, `600 10px ${FACE}`];
const LINE = 15;
const READABLE_SCALE = 0.4;

/** @param {Pen} pen @param {Theme} theme @param {Band} band */
export function paintBand(pen, theme, { box, hue }) {
  fill(pen, box, 10, `${hueOf(theme, hue)}16`);
}

/**
 * The time of a message every so often, with the day where that changes.
 * @param {Pen} pen @param {Theme} theme @param {Dot[]} dots @param {number} scale
 */
export function paintAxis(pen, theme, dots, scale) {
  if (scale < READABLE_SCALE) return;
  Object.assign(pen, { font: `11px ${FACE}`, fillStyle: theme.faint });
  Object.assign(pen, { textAlign: "right", textBaseline: "middle" });
  let [slot, day] = [-1, ""];
  for (const { y, node } of dots.toSorted((a, b) => a.y - b.y)) {
    if (!node || slot === Math.floor(y / 132)) continue;
    slot = Math.floor(y / 132);
    const [date, time] = [node.time?.slice(0, 10) ?? "", node.time?.slice(11, 16)];
    pen.fillText(time || `#${node.id + 1}`, 70, y);
    if (date !== day) pen.fillText((day = date), 70, y - 14);
  }
}

/** @param {Pen} pen @param {Theme} theme @param {Dot} dot */
export function paintRing(pen, theme, { x, y, hue, node }) {
  if (!node?.starts || node.notice) return;
  pen.beginPath();
  pen.arc(x, y, 9.5, 0, 2 * Math.PI);
  outline(pen, hueOf(theme, hue), 1.3, node.state === "suggested" ? [3, 2.5] : []);
}

/**
 * @param {Pen} pen
 * @param {Theme} theme
 * @param {Label} label
 * @param {{scale: number, role?: "selected" | "parent"}} view
 */
export function paintLabel(pen, theme, { node, box, form, hue }, { scale, role }) {
  const colour = form === "tile" ? theme.ink : hueOf(theme, hue);
  const chips = chipsOf(node, theme);
  const tint = chips.at(-1)?.colour;
  const readable = scale >= READABLE_SCALE;
  if (!readable) {
    fill(pen, box, 0, role === "selected" ? theme.accent : tint ? `${tint}aa` : theme.rule);
    return;
  }
  if (form !== "row") {
    fill(pen, box, 6, theme.card);
    if (tint && form === "tile") fill(pen, box, 6, `${tint}18`);
    outline(pen, node.differences ? theme.differs : theme.rule, 1);
  }
  if (role) {
    fill(pen, box, 6, `${theme.accent}${role === "selected" ? "20" : "00"}`);
    outline(pen, theme.accent, role === "selected" ? 2 : 1, role === "parent" ? [2, 2] : []);
  }

  const lines = Math.floor((box.height - 4) / LINE) - 1;
  const [left, width] = [box.x + 8, box.width - 16];
  const top = box.y + (box.height - lines * LINE) / 2 + 0.5;
  pen.textBaseline = "middle";
  pen.textAlign = "left";
  let right = left + width;
  for (const chip of chips.toReversed()) {
    right = paintChip(pen, chip, right, top, chips.length > 1 || width < 150) - 4;
  }
  const name = node.notice ? "notice" : node.label;
  write(pen, name, NAME, node.notice ? theme.faint : colour, left, top, right - left, 1);
  const body = node.problem || node.resolution || node.words || node.text;
  write(pen, body, BODY, node.notice ? theme.faint : theme.ink, left, top + LINE, width, lines);
}

/** @param {Node} node @param {Theme} theme */
function chipsOf(node, theme) {
  return [
    node.problem && { long: "problem", short: "P", colour: theme.problem },
    node.resolution && { long: "resolution", short: "R", colour: theme.resolution },
    node.differences && { long: "≠ differs", short: "≠", colour: theme.differs },
  ].filter((chip) => !!chip);
}

/**
 * @param {Pen} pen
 * @param {{long: string, short: string, colour: string}} chip
 * @param {number} right
 * @param {number} y
 * @param {boolean} tight
 * @returns {number} Its left edge.
 */
function paintChip(pen, { long, short, colour }, right, y, tight) {
  const text = tight ? short : long;
  pen.font = CHIP;
  const width = pen.measureText(text).width + 10;
  fill(pen, { x: right - width, y: y - 7.5, width, height: 14 }, 7, `${colour}26`);
  pen.fillStyle = colour;
  pen.fillText(text, right - width + 5, y);
  return right - width;
}

/** @type {Map<string, string[]>} Measuring text costs more than drawing it. */
const wrapped = new Map();

/**
 * @param {Pen} pen @param {string} text @param {string} font @param {string} colour
 * @param {number} x @param {number} y @param {number} width @param {number} most
 */
function write(pen, text, font, colour, x, y, width, most) {
  pen.font = font;
  pen.fillStyle = colour;
  const opening = text.slice(0, 200);
  const key = `${font} ${Math.round(width)} ${most} ${opening}`;
  if (wrapped.size > 5000) wrapped.clear();
  const lines = wrapped.get(key) ?? wrap(pen, opening, width, most);
  wrapped.set(key, lines);
  lines.forEach((line, n) => pen.fillText(line, x, y + n * LINE));
}

/** @param {Pen} pen @param {string} text @param {number} width @param {number} most */
function wrap(pen, text, width, most) {
  /** @type {string[]} */
  const lines = [];
  let rest = [...text.replace(/[\s\p{Cc}]+/gu, " ").trim()];
  while (rest.length && lines.length < most) {
    const ending = lines.length === most - 1 ? "…" : "";
    const fits = (/** @type {number} */ count) =>
      pen.measureText(rest.slice(0, count).join("") + (count < rest.length ? ending : "")).width <=
      width;
    let [low, high] = fits(rest.length) ? [rest.length, rest.length] : [0, rest.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      [low, high] = fits(middle) ? [middle, high] : [low, middle - 1];
    }
    const space = rest.lastIndexOf(" ", low);
    const end = low < rest.length && !ending && space > low / 2 ? space + 1 : low;
    lines.push(rest.slice(0, end).join("") + (end < rest.length ? ending : ""));
    rest = rest.slice(end);
  }
  return lines;
}

/** @param {Pen} pen @param {Box} box @param {number} radius @param {string} colour */
function fill(pen, { x, y, width, height }, radius, colour) {
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fillStyle = colour;
  pen.fill();
}

/** Strokes the last shape. @param {Pen} pen @param {string} colour @param {number} width @param {number[]} dashes */
function outline(pen, colour, width, dashes = []) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.setLineDash(dashes);
  pen.stroke();
  pen.setLineDash([]);
}
