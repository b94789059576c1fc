/** The graph's colours, which follow the page around it. */

const LIGHT = {
  // Streamlit's face in the app, and the system's in the offline file.
  face: '"Source Sans", system-ui, sans-serif',
  paper: "#ffffff",
  card: "#ffffff",
  ink: "#1f2430",
  faint: "#626b7b",
  rule: "#d5d9e0",
  accent: "#4152c8",
  differs: "#8a2bb8",
  first: "#0b64c4",
  second: "#d11f6b",
  hues: ["#3565cc", "#0b7d80", "#b83f78", "#857008", "#8450c4", "#7d6552", "#2a7699"],
};

/** @typedef {typeof LIGHT} Theme */

/** @type {Theme} */
const DARK = {
  face: LIGHT.face,
  paper: "#171615",
  card: "#232324",
  ink: "#eceff4",
  faint: "#a2a5ad",
  rule: "#45464b",
  accent: "#96a2ff",
  differs: "#dba4f7",
  first: "#6cb4ff",
  second: "#ff82b4",
  hues: ["#7ba4f7", "#4fc9c4", "#ee8ab6", "#cfc060", "#bd93ee", "#c0a48c", "#7fbad6"],
};

/** For figures, in a face that every drawing program has. @type {Theme} */
export const PRINT = { ...LIGHT, face: "Arial, Helvetica, sans-serif" };

/** Conversations lose their colours, so that an overlay's stand out. @param {Theme} theme */
export const muted = (theme) => ({ ...theme, hues: [theme.faint] });

/**
 * Dark where the inherited text colour is light. The style sheet gets the colours as variables.
 * @param {HTMLElement} element
 */
export function adoptTheme(element) {
  const [, green] = getComputedStyle(element).color.match(/[\d.]+/g) ?? [];
  const theme = Number(green) > 140 ? DARK : LIGHT;
  for (const [name, colour] of Object.entries(theme)) {
    element.parentElement?.style.setProperty(`--${name}`, `${colour}`);
  }
  return theme;
}

/** @param {Theme} theme @param {number} index */
export const hueOf = (theme, index) => theme.hues[index % theme.hues.length];

/** @param {string} colour @param {number} opacity */
export const faded = (colour, opacity) =>
  colour +
  Math.round(255 * opacity)
    .toString(16)
    .padStart(2, "0");
