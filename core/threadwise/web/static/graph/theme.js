/** The graph's colours, which follow the page around it. */

const LIGHT = {
  paper: "#ffffff",
  card: "#ffffff",
  ink: "#1f2430",
  faint: "#626b7b",
  rule: "#d5d9e0",
  accent: "#2456d6",
  problem: "#b3261e",
  resolution: "#17703a",
  differs: "#8a2bb8",
  first: "#0b64c4",
  second: "#c25700",
  hues: ["#3a6fd8", "#b8690a", "#0e8a8a", "#9552cc", "#c2477f", "#6b7f14", "#7d6552", "#3f7f9f"],
};

/** @typedef {typeof LIGHT} Theme */

/** @type {Theme} */
const DARK = {
  paper: "#0e1117",
  card: "#1a1e28",
  ink: "#eceff4",
  faint: "#9aa3b3",
  rule: "#394050",
  accent: "#8fb0ff",
  problem: "#ff9a90",
  resolution: "#74d69a",
  differs: "#dba4f7",
  first: "#6cb4ff",
  second: "#ffa552",
  hues: ["#7ba4f7", "#e8ac54", "#4fc9c4", "#bd93ee", "#ee8ab6", "#b1c455", "#c0a48c", "#7fbad6"],
};

/**
 * Dark where the inherited text colour is light.
 * @param {Element} element
 */
export function themeOf(element) {
  const [, green] = getComputedStyle(element).color.match(/[\d.]+/g) ?? [];
  return Number(green) > 140 ? DARK : LIGHT;
}

/** @param {Theme} theme @param {number} index */
export const hueOf = (theme, index) => theme.hues[index % theme.hues.length];
