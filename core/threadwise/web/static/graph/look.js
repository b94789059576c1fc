/** The shape and colour of each dot and line, for vis-network and for the pen alike. */

import { hueOf } from "./theme.js";

/** @import { Dot, Line, Node, Scene } from "./types.js" */
/** @import { Theme } from "./theme.js" */

/** @param {Node} node @returns {import("./types.js").Group} */
export const groupOf = (node) =>
  node.notice ? "notice" : node.problem ? "problem" : node.resolution ? "resolution" : "message";

/**
 * Where codes give the colours, whatever has no code is grey, and not its conversation's colour.
 * @param {Theme} theme
 * @param {Pick<Scene, "dots" | "lines">} scene
 */
export function coloursOf(theme, { dots, lines }) {
  const codedDots = dots.some((dot) => dot.node?.codes?.length);
  const codedLines = lines.some((line) => line.codes?.length);
  return {
    /** @param {Dot} dot */
    dot({ node, hue }) {
      const quiet = codedDots || node?.notice || node?.state === "unknown";
      const border = node?.codes?.[0]?.colour ?? (quiet ? theme.faint : hueOf(theme, hue));
      return { border, background: node?.state === "decided" ? border : theme.paper };
    },
    /** @param {Line} line */
    line({ from, kind, codes }) {
      if (kind === "first" || kind === "second") return theme[kind];
      if (kind === "shared" || kind === "uncompared") return theme.faint;
      return codes?.[0]?.colour ?? (codedLines ? theme.faint : hueOf(theme, from.hue));
    },
  };
}
