// Builds elements. Strings always become text nodes, never markup.

/** @import { Code, Coded, Shown } from "./types.js" */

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
export const keycap = (key) => h("kbd", {}, /^[A-Z]$/.test(key) ? `⇧${key}` : key);

/** @param {number | null | undefined} confidence */
export const percent = (confidence) =>
  typeof confidence === "number" ? `${Math.min(99, Math.round(confidence * 100))}%` : "";

/** The number that people see for a position. @param {number} position */
export const number = (position) => `#${position + 1}`;

/** @param {string | null | undefined} author */
export const name = (author) => h("bdi", { class: "author" }, author ?? "");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** Whether a key belongs to an input method. Safari ends the composition before its Enter. @param {KeyboardEvent} event */
export const composing = (event) => event.isComposing || event.keyCode === 229;

/** @param {HTMLElement} element @param {Code | undefined} code */
export function coloured(element, code) {
  if (code) element.style.setProperty("--hue", code.colour);
  if (code?.kind) element.dataset.kind = code.kind;
  return element;
}

/** @param {Code[]} codes */
export function namesOf(codes) {
  const names = codes.map(({ name }) => name);
  return names.join(names.some((name) => name.includes(",")) ? "; " : ", ") || "None";
}

/**
 * An answer and where it comes from, told by outline and mark as well as by colour.
 * @param {string} kind @param {string} text @param {string} meaning @param {Shown} shown
 */
export function chip(kind, text, meaning, { source, confidence }) {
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

/** @param {Coded} coded @param {boolean} named Whether the scheme must be told from others. */
export function codeChip(coded, named) {
  const { scheme, codes, item, source } = coded;
  const [names, open] = [namesOf(codes), source === "open"];
  const text = open ? `${named ? scheme.name : ""}?` : names;
  const element = chip("tag", text, open ? scheme.name : `${scheme.name}, ${names}`, coded);
  element.dataset.item = item;
  return coloured(element, codes[0]);
}
