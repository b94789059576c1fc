/** What vis-network does not draw: labels, conversation backdrops and the rings on first posts. */

import { fill, LINE, outline, write } from "./pen.js";
import { faded, hueOf } from "./theme.js";

/** @import { Band, Dot, Label, Node } from "./types.js" */
/** @import { Theme } from "./theme.js" */
/** @import { Pen } from "./pen.js" */

// Streamlit's face in the app, and the system's in the offline file.
const FACE = '"Source Sans", system-ui, sans-serif';
const [NAME, BODY, CHIP] = [`600 13px ${FACE}`, `13px ${FACE}`, `600 11px ${FACE}`];
const READABLE_SCALE = 0.4;

/** @param {Pen} pen @param {Theme} theme @param {Band} band */
export function paintBand(pen, theme, { box, hue }) {
  fill(pen, box, 10, faded(hueOf(theme, hue), 0.09));
}

/**
 * The time of a message every so often, with the day where that changes.
 * @param {Pen} pen @param {Theme} theme @param {Dot[]} dots @param {number} scale
 */
export function paintAxis(pen, theme, dots, scale) {
  if (scale < READABLE_SCALE) return;
  Object.assign(pen, { font: `12px ${FACE}`, fillStyle: theme.faint });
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

/** @param {Pen} pen @param {Theme} theme @param {Label} label */
export function paintLeader(pen, theme, { leader, box, hue }) {
  if (leader === undefined) return;
  pen.fillStyle = faded(hueOf(theme, hue), 0.25);
  pen.fillRect(leader, box.y + box.height / 2 - 0.5, box.x - leader, 1);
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
  const tint = chips.at(-1)?.colour ?? (form === "tile" ? theme.accent : colour);
  const weight = form === "tile" ? Math.min(1, 0.12 + Math.sqrt(node.messages ?? 1) / 8) : 0.45;
  if (scale < READABLE_SCALE) {
    fill(pen, box, 0, role === "selected" ? theme.ink : faded(tint, weight));
    return;
  }
  if (form !== "row") {
    fill(pen, box, 6, theme.card);
    if (form === "tile") fill(pen, box, 6, faded(tint, weight / 4));
    outline(pen, node.differences ? theme.differs : theme.rule, 1);
  }
  if (role) {
    fill(pen, box, 6, faded(theme.accent, role === "selected" ? 0.12 : 0));
    outline(pen, theme.accent, role === "selected" ? 2 : 1, role === "parent" ? [2, 2] : []);
  }

  const lines = Math.floor((box.height - 4) / LINE) - 1;
  const [left, width] = [box.x + 8, box.width - 16];
  const top = box.y + (box.height - lines * LINE) / 2 + 0.5;
  pen.textBaseline = "middle";
  pen.textAlign = "left";
  let right = left + width;
  for (const chip of chips.toReversed()) {
    right = paintChip(pen, theme, chip, right, top, chips.length > 1 || width < 150) - 4;
  }
  const name = node.notice ? "notice" : node.label;
  write(pen, name, NAME, node.notice ? theme.faint : colour, left, top, right - left, 1);
  const body = node.problem || node.resolution || node.words || node.text;
  write(pen, body, BODY, node.notice ? theme.faint : theme.ink, left, top + LINE, width, lines);
}

/** @param {Node} node @param {Theme} theme */
function chipsOf(node, theme) {
  /** @param {"problem" | "resolution"} kind @param {string} short */
  const content = (kind, short) =>
    node[kind] && { long: kind, short, colour: theme[kind], dashed: node.guessed?.includes(kind) };
  return [
    content("problem", "P"),
    content("resolution", "R"),
    node.differences && { long: "≠ differs", short: "≠", colour: theme.differs },
  ].filter((chip) => !!chip);
}

/**
 * @param {Pen} pen
 * @param {Theme} theme
 * @param {{long: string, short: string, colour: string, dashed?: boolean}} chip
 * @param {number} right
 * @param {number} y
 * @param {boolean} tight
 * @returns {number} Its left edge.
 */
function paintChip(pen, theme, { long, short, colour, dashed }, right, y, tight) {
  const text = tight ? short : long;
  pen.font = CHIP;
  const width = pen.measureText(text).width + 10;
  fill(pen, { x: right - width, y: y - 7.5, width, height: 14 }, 7, faded(colour, dashed ? 0 : 1));
  if (dashed) outline(pen, colour, 1, [3, 2]);
  pen.fillStyle = dashed ? colour : theme.card;
  pen.fillText(text, right - width + 5, y);
  return right - width;
}
