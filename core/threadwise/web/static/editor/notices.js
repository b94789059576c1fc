// Hints that fade, and warnings that stay until they are dismissed.

import { h } from "./dom.js";

const HINT_MS = 3500;
const MOST_WARNINGS = 3;

export class Notices {
  #hint = h("p", { class: "hint", role: "status" });
  #warnings = h("div", { role: "alert" });
  #timer = 0;
  element = h("div", { class: "notices" }, this.#warnings, this.#hint);

  /** @param {string} text */
  tell(text) {
    this.#hint.textContent = text;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#hint.replaceChildren(), HINT_MS);
  }

  /** @param {string} text @param {HTMLElement} [remedy] */
  warn(text, remedy) {
    const shown = [...this.#warnings.children];
    if (shown.some((warning) => warning.firstChild?.textContent === text)) return;
    const close = h("button", { "aria-label": "Dismiss", onclick: () => warning.remove() }, "×");
    const warning = h("p", { class: "warning" }, h("span", {}, text), remedy, close);
    this.#warnings.replaceChildren(...shown.slice(1 - MOST_WARNINGS), warning);
  }

  dismiss() {
    this.#warnings.replaceChildren();
  }
}
