// Builds elements. Strings always become text nodes, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} attributes A function is a listener; null and false are left out.
 * @param {...(Node | string | null | undefined | false)} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) {
      element.setAttribute(name, value);
    }
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} key */
export const keycap = (key) => h("kbd", {}, key);

/** @param {number | null | undefined} confidence */
export const percent = (confidence) =>
  typeof confidence === "number" ? `${Math.min(99, Math.round(confidence * 100))}%` : "";

/** The number that people see for a position. @param {number} position */
export const number = (position) => `#${position + 1}`;

/** @param {string | null | undefined} author */
export const name = (author) => h("bdi", { class: "author" }, author ?? "");

/** "PROBLEM_QUERY" reads as "Problem query". @param {string} label */
export function spoken(label) {
  if (label !== label.toUpperCase()) return label;
  return label.charAt(0) + label.slice(1).toLowerCase().replaceAll("_", " ");
}

/**
 * An answer and where it comes from, told by outline and mark as well as by colour.
 * @param {string} kind @param {string} text @param {string} meaning
 * @param {import("./types.js").Source} source @param {number | null | undefined} confidence
 */
export function chip(kind, text, meaning, source, confidence) {
  const mark = { decided: "✓", given: "≡", suggested: percent(confidence), open: "" }[source];
  const label = `${meaning}: ${source === "open" ? "unreviewed" : source}`;
  return h(
    "span",
    {
      class: `chip ${kind}`,
      "data-source": source,
      role: "img",
      "aria-label": label,
      title: label,
    },
    h("span", {}, text),
    h("small", {}, mark),
  );
}
