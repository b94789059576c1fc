/** A pen that writes SVG, with as much of a canvas's interface as the graph's painters use. */

/** @import { Pen } from "./pen.js" */

const NAMESPACE = "http://www.w3.org/2000/svg";

/** A pen that only measures text. */
export const ruler = /** @type {Pen} */ (document.createElement("canvas").getContext("2d"));

/** @param {number} width @param {number} height @param {(pen: Pen) => void} paint */
export function svgOf(width, height, paint) {
  const svg = element("svg", { width, height, viewBox: `0 0 ${width} ${height}` });
  paint(/** @type {Pen} */ (/** @type {unknown} */ (new SvgPen(svg))));
  return svg;
}

class SvgPen {
  font = "";
  fillStyle = "";
  strokeStyle = "";
  lineWidth = 1;
  textAlign = "left";
  #path = "";
  /** @type {number[]} */
  #dashes = [];

  /** @param {Element} parent */
  constructor(parent) {
    this.parent = parent;
  }

  beginPath = () => (this.#path = "");
  closePath = () => this.#add("Z");
  moveTo = (/** @type {number[]} */ ...point) => this.#add("M", ...point);
  lineTo = (/** @type {number[]} */ ...point) => this.#add("L", ...point);
  quadraticCurveTo = (/** @type {number[]} */ ...points) => this.#add("Q", ...points);
  bezierCurveTo = (/** @type {number[]} */ ...points) => this.#add("C", ...points);
  setLineDash = (/** @type {number[]} */ dashes) => (this.#dashes = dashes);

  /** Always a whole circle. @param {number} x @param {number} y @param {number} radius */
  arc(x, y, radius) {
    this.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, radius);
  }

  /** @param {number} x @param {number} y @param {number} w @param {number} h @param {number} r */
  roundRect(x, y, w, h, r) {
    r = Math.min(r, w / 2, h / 2);
    const corner = (/** @type {number[]} */ ...end) => this.#add("A", r, r, 0, 0, 1, ...end);
    this.#add("M", x, y + r);
    corner(x + r, y);
    this.#add("H", x + w - r);
    corner(x + w, y + r);
    this.#add("V", y + h - r);
    corner(x + w - r, y + h);
    this.#add("H", x + r);
    corner(x, y + h - r);
    this.closePath();
  }

  /** @param {number} x @param {number} y */
  translate(x, y) {
    this.parent = this.parent.appendChild(element("g", { transform: `translate(${x} ${y})` }));
  }

  fill() {
    this.parent.append(element("path", { d: this.#path, ...paintOf("fill", this.fillStyle) }));
  }

  stroke() {
    const line = {
      "stroke-width": this.lineWidth,
      "stroke-dasharray": `${this.#dashes}` || "none",
    };
    const colour = paintOf("stroke", this.strokeStyle);
    this.parent.append(element("path", { d: this.#path, fill: "none", ...colour, ...line }));
  }

  /** The text's middle is at `y`. @param {string} text @param {number} x @param {number} y */
  fillText(text, x, y) {
    const [, weight, size, family] = this.font.match(/^(\d+ )?([\d.]+)px (.*)/) ?? [];
    const words = element("text", {
      x: rounded(x),
      y: rounded(y + 0.34 * Number(size)),
      "font-family": family,
      "font-size": size,
      "font-weight": weight ? "bold" : "normal",
      "text-anchor": this.textAlign === "right" ? "end" : "start",
      ...paintOf("fill", this.fillStyle),
    });
    // XML has no way to hold these characters.
    words.append(text.toWellFormed().replace(/[\p{Cc}\ufffe\uffff]/gu, " "));
    this.parent.append(words);
  }

  /** @param {string} text */
  measureText(text) {
    return Object.assign(ruler, { font: this.font }).measureText(text);
  }

  /** @param {string} command @param {number[]} numbers */
  #add(command, ...numbers) {
    this.#path += command + numbers.map(rounded).join(" ");
  }
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
function element(tag, attributes) {
  const made = document.createElementNS(NAMESPACE, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  return made;
}

/** Drawing programs do not read an opacity in the colour. @param {string} kind @param {string} colour */
const paintOf = (kind, colour) => ({
  [kind]: colour.slice(0, 7),
  [`${kind}-opacity`]: rounded(parseInt(colour.slice(7) || "ff", 16) / 255),
});

/** @param {number} value */
const rounded = (value) => Math.round(100 * value) / 100;
