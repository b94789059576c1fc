/** What stands around the Graph page's drawing: the selected message, or the largest conversations. */

import { make, named } from "./controls.js";

/** @import { Label, Network, Node } from "./types.js" */

const MOST_LISTED = 30;

/**
 * @param {Network} network
 * @param {Node} node
 * @param {(id: number) => void} select
 * @param {HTMLElement[]} actions
 */
export function messagePanel({ nodes, edges }, node, select, actions) {
  const links = edges.filter((edge) => edge.from === node.id);
  /** @param {string} title @param {number[]} ids */
  const related = (title, ids) =>
    listing(
      title,
      nodes.filter(({ id }) => ids.includes(id)),
      select,
    );
  const parents = links.map((edge) => edge.to);
  const replies = edges.filter((edge) => edge.to === node.id).map((edge) => edge.from);
  const suggested = node.state === "suggested" ? " (suggested)" : "";
  const facts = [
    `#${node.id + 1}`,
    node.time?.slice(0, 16).replace("T", " "),
    node.starts && `starts a conversation${suggested}`,
    node.state === "unknown" && (node.outside ? "in an earlier part" : "not reviewed"),
  ];
  const codes = [node, ...links].flatMap(({ codes, ...item }) => {
    const about = "to" in item ? `Link to #${item.to + 1}: ` : "";
    return codes?.length ? about + codes.map(named).join(", ") : [];
  });
  /** @param {string} className @param {string} text */
  const paragraph = (className, text) => make("p", { className, dir: "auto" }, text);
  return [
    make("h2", { dir: "auto" }, node.label),
    paragraph("faint", facts.filter(Boolean).join(" · ")),
    make("div", { className: "actions" }, ...actions),
    ...(node.differences ?? []).map((note) => paragraph("difference", `≠ ${note}`)),
    ...codes.map((line) => paragraph("codes", line)),
    paragraph("text", node.text),
    ...related(`Replies to${suggested}`, parents),
    ...related(`Replies (${replies.length})`, replies),
  ];
}

/** @param {Label[]} tiles @param {(id: number) => void} select */
export function overviewPanel(tiles, select) {
  const largest = tiles
    .map(({ node }) => node)
    .sort((a, b) => (b.messages ?? 0) - (a.messages ?? 0));
  const hint = tiles.length ? "Click a conversation to open it." : "No message is linked yet.";
  return [make("p", { className: "faint" }, hint), ...listing("Largest", largest, select)];
}

/** @param {string} title @param {Node[]} nodes @param {(id: number) => void} select */
function listing(title, nodes, select) {
  const items = nodes.slice(0, MOST_LISTED).map(({ id, label, messages, problem, words, text }) => {
    const number = `#${id + 1}`; // It is also the label of a message without an author.
    const name = make("b", {}, messages || label === number ? label : `${number} ${label}`);
    const opening = make("span", { dir: "auto" }, (problem || words || text).slice(0, 100));
    return make("button", { className: "related", onclick: () => select(id) }, name, opening);
  });
  return items.length ? [make("h3", {}, title), ...items] : [];
}

/** @param {boolean} editable @returns {HTMLElement[]} */
export function helpPanel(editable) {
  const hints = [
    "Click a message to read it here.",
    editable && "Then Shift-click an earlier one to make that its parent.",
    "Drag or scroll to move. Ctrl and scroll, or + and −, to zoom.",
    "↑ ↓ step through the messages, ← goes to the parent and → to the first reply.",
  ];
  return hints.flatMap((hint) => (hint ? [make("p", { className: "faint" }, hint)] : []));
}
