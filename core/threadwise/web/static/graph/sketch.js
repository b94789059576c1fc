/** Dots and lines by pen, where vis-network cannot serve: in SVG, and by the thousand. */

import { CORNER } from "./layout.js";
import { coloursOf, groupOf } from "./look.js";
import { outline } from "./pen.js";

/** @import { Pen } from "./pen.js" */
/** @import { Theme } from "./theme.js" */
/** @import { Line, Scene, Styles } from "./types.js" */

/** @param {Pen} pen @param {Theme} theme @param {Styles} styles @param {Scene} scene */
export function sketch(pen, theme, { edgeKinds, options }, scene) {
  const colours = coloursOf(theme, scene);
  const size = scene.squeeze ?? 1;
  for (const line of scene.lines) {
    const { width, dashes } = edgeKinds[line.kind];
    const heading = trace(pen, line);
    outline(pen, colours.line(line), width * Math.max(size, 0.5), dashes);
    if (size === 1) paintHead(pen, line, heading, colours.line(line));
  }
  for (const dot of scene.dots) {
    if (!dot.node) continue;
    const group = options.groups[groupOf(dot.node)];
    paintShape(pen, { ...group, size: group.size * size }, dot, colours.dot(dot));
  }
}

/**
 * @param {Pen} pen
 * @param {{shape: string, size: number}} group
 * @param {{x: number, y: number}} centre
 * @param {{border: string, background: string}} colours
 */
export function paintShape(pen, { shape, size }, { x, y }, { border, background }) {
  pen.beginPath();
  if (shape === "diamond") {
    pen.moveTo(x, y - size);
    pen.lineTo(x + size, y);
    pen.lineTo(x, y + size);
    pen.lineTo(x - size, y);
    pen.closePath();
  } else {
    pen.roundRect(x - size, y - size, 2 * size, 2 * size, shape === "dot" ? size : 0);
  }
  pen.fillStyle = background;
  pen.fill();
  outline(pen, border, Math.min(1.6, size));
}

/** Lays out a line's path. @param {Pen} pen @param {Line} line @returns {number[]} Its last direction. */
function trace(pen, { from, to, track, smooth }) {
  pen.beginPath();
  pen.moveTo(to.x, to.y);
  if (track !== undefined) {
    const corner = Math.min(CORNER, (from.y - to.y) / 2);
    pen.quadraticCurveTo(track, to.y, track, to.y + corner);
    pen.lineTo(track, from.y - corner);
    pen.quadraticCurveTo(track, from.y, from.x, from.y);
    return [1, 0];
  }
  const middle = (from.x + to.x) / 2;
  if (smooth) pen.bezierCurveTo(middle, to.y, middle, from.y, from.x, from.y);
  else pen.lineTo(from.x, from.y);
  return from.x === to.x ? [0, -1] : [-1, 0];
}

/** @param {Pen} pen @param {Line} line @param {number[]} heading @param {string} colour */
function paintHead(pen, { to }, [dx, dy], colour) {
  const gap = to.node ? 5 : -1;
  const [x, y] = [to.x - dx * gap, to.y - dy * gap];
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(x - 8 * dx - 3.5 * dy, y - 8 * dy + 3.5 * dx);
  pen.lineTo(x - 8 * dx + 3.5 * dy, y - 8 * dy - 3.5 * dx);
  pen.closePath();
  pen.fillStyle = colour;
  pen.fill();
}
