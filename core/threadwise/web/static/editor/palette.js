// The codes of the schemes at work, each with its key and colour. It is also their legend.

/** @import { Editor } from "./editor.js" */
/** @import { Code, Scheme } from "./types.js" */
import { give } from "./deciding.js";
import { coloured, h, keycap, number } from "./dom.js";
import { BUILT_IN, parentOf } from "./items.js";

/** With more codes than these, only the scheme that has the turn shows its own. */
const MOST_CODES = 30;
const UNITS = ["sentence", "link", "message"];

export class Palette {
  element = h("div", { class: "palette" });
  meaning = h("p", { class: "meaning", dir: "auto" });
  /** @type {{scheme: Scheme, caption: HTMLElement, row: HTMLElement, buttons: Map<Code, HTMLElement>}[]} */
  #parts = [];
  /** @type {Scheme[] | undefined} */
  #schemes;
  #hovered = "";

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  draw() {
    const { stream, cursor, view } = this.editor;
    if (this.#schemes !== view.schemes) this.#build(view.schemes);
    const { ranked, position } = cursor;
    const turn = ranked[0]?.scheme ?? view.schemes[0];
    for (const { scheme, caption, row, buttons } of this.#parts) {
      const rank = ranked.findIndex((target) => target.scheme === scheme);
      const item = ranked[rank]?.items[0];
      const { codes = [], source = "open" } = item ? stream.coded(position, item) : {};
      const earlier = ranked
        .slice(0, Math.max(0, rank))
        .flatMap((target) => offered(target.scheme));
      const taken = new Set(earlier.map(({ key }) => key));
      const parent = stream.parents(position).length > 1 ? parentOf(item ?? "") : null;
      set(caption, "textContent", scheme.name + (parent === null ? "" : ` ↑${number(parent)}`));
      set(caption, "ariaPressed", String(scheme === turn));
      row.classList.toggle("turn", scheme === turn);
      for (const [code, button] of buttons) {
        const inPlay = codes.includes(code);
        set(button.dataset, "source", inPlay ? source : "open");
        set(button, "ariaPressed", String(inPlay && source === "decided"));
        button.classList.toggle("shadowed", taken.has(code.key));
      }
    }
    const [code] = ranked.length ? stream.coded(position, ranked[0].items[0]).codes : [];
    const advice = turn?.several ? "Keys turn codes on and off; Space moves on." : "";
    set(this.meaning, "textContent", this.#hovered || advice || explained(code));
  }

  /** @param {Scheme[]} schemes */
  #build(schemes) {
    this.#schemes = schemes;
    const inTurn = UNITS.flatMap((unit) => schemes.filter((scheme) => scheme.unit === unit));
    this.#parts = inTurn.map((scheme) => {
      const buttons = new Map(offered(scheme).map((code) => [code, this.#button(scheme, code)]));
      const none = scheme.id !== BUILT_IN && this.#button(scheme, null);
      const attributes = { class: "labels", role: "group", "aria-label": scheme.name };
      const row = h("div", attributes, ...buttons.values(), none);
      const onclick = () => this.editor.run(() => this.#giveTurn(scheme));
      const caption = h("button", {
        class: "scheme",
        title: "Give it the turn (Shift+K)",
        onclick,
      });
      return { scheme, caption, row, buttons };
    });
    const crowded = schemes.length > 1 && schemes.flatMap(offered).length > MOST_CODES;
    const plain = schemes.every(({ id }) => id === BUILT_IN);
    this.element.dataset.form = plain ? "plain" : crowded ? "tabs" : "rows";
    this.element.style.setProperty("--schemes", String(schemes.length));
    this.element.replaceChildren(
      ...this.#parts.flatMap(({ caption, row }) => (plain ? [row] : [caption, row])),
    );
  }

  /** @param {Scheme} scheme @param {Code | null} code */
  #button(scheme, code) {
    const { editor } = this;
    const explain = (/** @type {string} */ text) => () => {
      this.#hovered = text;
      this.draw();
    };
    const attributes = {
      class: code ? "label swatched" : "label",
      "data-source": "open",
      title: code?.meaning ?? "No code applies (Shift+X)",
      onclick: () => editor.run(() => give(editor, scheme, code)),
      onpointerenter: explain(explained(code)),
      onpointerleave: explain(""),
    };
    const button = h("button", attributes, code?.key && keycap(code.key), code?.name ?? "None");
    return coloured(button, code ?? undefined);
  }

  /** @param {Scheme} scheme */
  #giveTurn(scheme) {
    const { cursor, notices } = this.editor;
    cursor.aim = cursor.ranked.find((target) => target.scheme === scheme)?.items[0] ?? null;
    if (!cursor.aim) notices.tell(`${scheme.name} has nothing to code here.`);
  }
}

/** @param {Scheme} scheme */
const offered = ({ codes }) => codes.filter(({ retired }) => !retired);

/** @param {Code | null | undefined} code */
const explained = (code) => (code?.meaning ? `${code.name}: ${code.meaning}` : "");

/** Writing what is already there would still cost a restyle. @param {any} object @param {string} name @param {string} value */
function set(object, name, value) {
  if (object[name] !== value) object[name] = value;
}
