/** What stands around the Graph page's drawing: the selected message, and the legend. */

import { button, make } from "./controls.js";

/** @import { Network, Node } from "./types.js" */

const MOST_LISTED = 30;

/**
 * @param {Network} network
 * @param {Node} node
 * @param {(id: number) => void} select
 * @param {HTMLElement[]} actions
 */
export function messagePanel({ nodes, edges }, node, select, actions) {
  /** @param {string} title @param {number[]} ids */
  function related(title, ids) {
    const items = ids.slice(0, MOST_LISTED).map((id) => {
      const { label, words, text } = nodes[id];
      const opening = `#${id + 1} ${label}: ${(words || text).slice(0, 80)}`;
      return Object.assign(
        button(opening, "Select it", () => select(id)),
        { className: "related" },
      );
    });
    return ids.length ? [make("h3", {}, title), ...items] : [];
  }
  const parents = edges.filter((edge) => edge.from === node.id).map((edge) => edge.to);
  const replies = edges.filter((edge) => edge.to === node.id).map((edge) => edge.from);
  const suggested = node.state === "suggested" ? " (suggested)" : "";
  const facts = [
    `#${node.id + 1}`,
    node.time?.slice(0, 16).replace("T", " "),
    node.starts && `starts a conversation${suggested}`,
    node.state === "unknown" && "not reviewed",
  ];
  /** @param {string} className @param {string} text */
  const paragraph = (className, text) => make("p", { className, dir: "auto" }, text);
  return [
    make("h2", { dir: "auto" }, node.label),
    paragraph("faint", facts.filter(Boolean).join(" · ")),
    make("div", { className: "actions" }, ...actions),
    ...(node.differences ?? []).map((note) => paragraph("difference", `≠ ${note}`)),
    paragraph("text", node.text),
    ...related(`Replies to${suggested}`, parents),
    ...related(`Replies (${replies.length})`, replies),
  ];
}

/** @param {boolean} editable */
export function helpPanel(editable) {
  const hints = [
    "Click a message to read it here.",
    editable && "Then Shift-click an earlier one to make that its parent.",
    "Drag or scroll to move. Ctrl and scroll, or + and −, to zoom.",
    "↑ ↓ step through the messages, ← goes to the parent and → to the first reply.",
  ];
  return hints.flatMap((hint) => (hint ? [make("p", { className: "faint" }, hint)] : []));
}

/** @param {Network} network @param {boolean} tiles */
export function legend({ layers: [first, second] }, tiles) {
  const tileKeys = [
    ["", "A tile is a conversation: its number of messages, and who began it"],
    ["tile problem", "P problem"],
    ["tile resolution", "R resolution"],
    ...(second ? [["tile differs", "≠ differs"]] : []),
  ];
  const overlayKeys = [
    ["line shared", "both"],
    ["line first", `only ${first}`],
    ["line second", `only ${second}`],
    ["line uncompared", "reviewed in one"],
  ];
  const layerKeys = [
    ["line", "link"],
    ["line suggested", "suggested"],
    ["ring", "starts a conversation"],
  ];
  const contentKeys = [
    ["diamond", "problem"],
    ["square", "resolution"],
  ];
  const keys = tiles ? tileKeys : [...(second ? overlayKeys : layerKeys), ...contentKeys];
  return keys.map(([className, text]) => make("span", {}, make("i", { className }), text));
}
