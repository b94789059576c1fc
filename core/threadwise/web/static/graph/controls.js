/** The few HTML elements around a graph. Text is only ever added as text. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} text @param {string} title @param {() => void} onclick */
export function button(text, title, onclick) {
  // A button that shows only a sign is named by its title.
  const ariaLabel = text.length > 1 ? null : title;
  return make("button", { type: "button", title, ariaLabel, onclick }, text);
}

/** @param {string} ariaLabel */
export const menu = (ariaLabel) => Object.assign(document.createElement("select"), { ariaLabel });

/** @param {HTMLElement[]} buttons */
export const group = (...buttons) => make("span", { className: "group" }, ...buttons);

/**
 * Buttons of which one is pressed.
 * @template {string} Name
 * @param {Record<Name, string>} titles
 * @param {(name: Name) => void} onChoose
 */
export function choice(titles, onChoose) {
  const names = /** @type {Name[]} */ (Object.keys(titles));
  const buttons = names.map((name) =>
    button(name[0].toUpperCase() + name.slice(1), titles[name], () => onChoose(name)),
  );
  /** @param {Name} chosen */
  const show = (chosen) => buttons.forEach((b, n) => (b.ariaPressed = `${names[n] === chosen}`));
  return { element: group(...buttons), show };
}

export const LAYOUT_TITLES = {
  timeline: "Posting order, with a lane for each conversation",
  tree: "Each reply next to its parent",
};

/**
 * A shadow root that fills `element`, styled by the graph's style sheet.
 * @param {HTMLElement} element
 * @param {HTMLElement} content
 * @param {HTMLElement} [style] The sheet itself, where there is no server to ask.
 */
export function mount(element, content, style) {
  const host = make("div", { className: "threadwise-graph" });
  host.style.height = "100%";
  style ??= make("link", { rel: "stylesheet", href: new URL("graph.css", import.meta.url).href });
  host.attachShadow({ mode: "open" }).append(style, content);
  element.append(host);
  return host;
}

/**
 * Shows the hand and the whole message over whatever can be clicked.
 * @param {import("./stage.js").Stage} stage
 */
export function hintOnHover(stage) {
  stage.element.addEventListener("pointermove", (event) => {
    const node = stage.nodeAt(event);
    stage.element.style.cursor = node ? "pointer" : "";
    const codes = node?.codes?.length ? `\n${node.codes.map(named).join(", ")}` : "";
    stage.element.title = node ? `${node.label}: ${node.text.slice(0, 400)}${codes}` : "";
  });
}

/** @param {import("./types.js").Mark} mark */
export const named = ({ name, guessed }) => (guessed ? `${name} (suggested)` : name);
