/** Boxes and wrapped text on a canvas. */

/** @import { Box } from "./types.js" */
/** @typedef {CanvasRenderingContext2D} Pen */

export const LINE = 15;

/** @type {Map<string, string[]>} Measuring text costs more than drawing it. */
const wrapped = new Map();

/** @type {Map<string, number>} */
const widths = new Map();

/** @param {Pen} pen @param {string} text @param {string} font */
export function widthOf(pen, text, font) {
  const key = `${font} ${text}`;
  if (widths.size > 5000) widths.clear();
  const width = widths.get(key) ?? Object.assign(pen, { font }).measureText(text).width;
  widths.set(key, width);
  return width;
}

/**
 * @param {Pen} pen @param {string} text @param {string} font @param {string} colour
 * @param {number} x @param {number} y @param {number} width @param {number} most
 */
export function write(pen, text, font, colour, x, y, width, most) {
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
export function fill(pen, { x, y, width, height }, radius, colour) {
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fillStyle = colour;
  pen.fill();
}

/** Strokes the last shape. @param {Pen} pen @param {string} colour @param {number} width @param {number[]} dashes */
export function outline(pen, colour, width, dashes = []) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.setLineDash(dashes);
  pen.stroke();
  pen.setLineDash([]);
}
