/** What vis-network does not draw: labels, conversation backdrops and the rings on first posts. */

import { fill, LINE, outline, widthOf, write } from "./pen.js";
import { faded, hueOf } from "./theme.js";

/** @import { Dot, Label, Line, Mark, Node, Scene } from "./types.js" */
/** @import { Theme } from "./theme.js" */
/** @import { Pen } from "./pen.js" */

export const READABLE_SCALE = 0.4;

/** @param {Pen} pen @param {Theme} theme @param {Scene} scene */
export function paintBelow(pen, theme, { bands, labels, squeeze }) {
  for (const { box, hue } of bands) {
    fill(pen, box, squeeze ? 2 : 10, faded(hueOf(theme, hue), squeeze ? 0.16 : 0.09));
  }
  for (const { leader, box, hue } of labels) {
    if (leader === undefined) continue;
    const rule = { x: leader, y: box.y + box.height / 2 - 0.5, width: box.x - leader, height: 1 };
    fill(pen, rule, 0, faded(hueOf(theme, hue), 0.25));
  }
}

/**
 * @param {Pen} pen
 * @param {Theme} theme
 * @param {Scene} scene
 * @param {{scale: number, selected: number | null}} view
 */
export function paintAbove(
  pen,
  theme,
  { dots, lines, labels, axis, squeeze },
  { scale, selected },
) {
  const linksOf = Map.groupBy(lines, (line) => line.from.id);
  const parents = new Set(linksOf.get(selected ?? -1)?.map(parentOf));
  if (axis) paintAxis(pen, theme, dots, scale);
  if (!squeeze) for (const dot of dots) paintRing(pen, theme, dot);
  for (const label of labels) {
    const { id } = label.node;
    const role = id === selected ? "selected" : parents.has(id) ? "parent" : undefined;
    paintLabel(pen, theme, label, linksOf.get(id) ?? [], { scale, role });
  }
}

/** @param {Line} line */
const parentOf = (line) => parseInt(`${line.to.id}`);

/**
 * The time of a message every so often, with the day where that changes.
 * @param {Pen} pen @param {Theme} theme @param {Dot[]} dots @param {number} scale
 */
function paintAxis(pen, theme, dots, scale) {
  if (scale < READABLE_SCALE) return;
  Object.assign(pen, { font: `12px ${theme.face}`, fillStyle: theme.faint });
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
function paintRing(pen, theme, { x, y, hue, node }) {
  if (!node?.starts || node.notice) return;
  pen.beginPath();
  pen.arc(x, y, 9.5, 0, 2 * Math.PI);
  outline(pen, hueOf(theme, hue), 1.3, node.state === "suggested" ? [3, 2.5] : []);
}

/**
 * @param {Pen} pen
 * @param {Theme} theme
 * @param {Label} label
 * @param {Line[]} links Those that leave it.
 * @param {{scale: number, role?: "selected" | "parent"}} view
 */
function paintLabel(pen, theme, { node, box, form, hue }, links, { scale, role }) {
  const colour = form === "tile" ? theme.ink : hueOf(theme, hue);
  const coded = node.differences ? theme.differs : node.codes?.[0]?.colour;
  const tint = coded ?? (form === "tile" ? theme.accent : form === "bar" ? theme.rule : colour);
  const weight = form === "tile" ? Math.min(1, 0.12 + Math.sqrt(node.messages ?? 1) / 8) : 0.45;
  if (scale < READABLE_SCALE || form === "bar") {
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
  const [bold, plain] = [`600 13px ${theme.face}`, `13px ${theme.face}`];
  const name = node.notice ? "notice" : node.label;
  const room = width - Math.min(widthOf(pen, name, bold) + 4, 0.4 * width);
  const right = paintChips(pen, theme, chipsOf(node, links, theme), left + width, top, room);
  write(pen, name, bold, node.notice ? theme.faint : colour, left, top, right - left, 1);
  const body = node.problem || node.resolution || node.words || node.text;
  write(pen, body, plain, node.notice ? theme.faint : theme.ink, left, top + LINE, width, lines);
}

/** Names for the colours of a message's links and dot. @param {Node} node @param {Line[]} links @param {Theme} theme @returns {Mark[]} */
function chipsOf(node, links, theme) {
  const ofLinks = links.flatMap((link) => {
    const arrow = links.length > 1 ? `↑#${parentOf(link) + 1} ` : "↑";
    return (link.codes ?? []).map((mark) => ({ ...mark, name: arrow + mark.name }));
  });
  const differs = node.differences ? [{ name: "≠", colour: theme.differs }] : [];
  const codes = node.codes ?? [];
  return [...differs, ...codes.slice(0, 1), ...ofLinks, ...codes.slice(1)];
}

/**
 * As many chips as can be read in `room`, the longest shortened first, and a count of the rest.
 * @param {Pen} pen @param {Theme} theme @param {Mark[]} chips
 * @param {number} right @param {number} y @param {number} room
 * @returns {number} Their left edge.
 */
function paintChips(pen, theme, chips, right, y, room) {
  const font = `600 10.5px ${theme.face}`;
  const shown = chips.slice(0, Math.max(1, Math.floor(room / 62)));
  const rest = chips.length - shown.length;
  if (rest) shown.push({ name: `+${rest}`, colour: theme.faint });
  const widths = shown.map(({ name }) => Math.ceil(widthOf(pen, name, font)) + 14);
  let left = room;
  [...widths.keys()]
    .sort((a, b) => widths[a] - widths[b])
    .forEach((n, done) => (left -= widths[n] = Math.min(widths[n], left / (shown.length - done))));
  let x = right - (room - left) + 3;
  shown.forEach(({ name, colour, guessed }, n) => {
    const box = { x, y: y - 7.5, width: widths[n] - 3, height: 14 };
    fill(pen, box, 7, faded(colour, guessed ? 0 : 0.24));
    outline(pen, colour, 1, guessed ? [3, 2] : []);
    write(pen, name, font, theme.ink, x + 5, y - 0.5, box.width - 9, 1);
    x += widths[n];
  });
  return right - (room - left);
}
