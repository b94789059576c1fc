/** The Graph page's component: fetches what Streamlit asks for and hands it to an explorer. */

import { make } from "./controls.js";
import { Explorer } from "./explorer.js";
import { Linking } from "./linking.js";
import { loadLibrary } from "./stage.js";

/**
 * @typedef {object} Component
 * @property {ShadowRoot} parentElement
 * @property {{drawing: Record<string, string>, identity: string, focus: number | null, awaited: boolean, revision: number}} data
 * @property {(name: string, value: unknown) => void} setStateValue
 * @property {(name: string, value: unknown) => void} setTriggerValue
 */

/** @type {WeakMap<ShadowRoot, Promise<GraphPage>>} */
const pages = new WeakMap();

/** Streamlit calls this again whenever the data changes. @param {Component} component */
export async function show(component) {
  const root = component.parentElement;
  const frame = make("div");
  frame.style.height = "max(440px, 100vh - 235px)";
  if (!pages.has(root)) root.append(frame);
  const page =
    pages.get(root) ??
    loadLibrary().then((library) => new GraphPage(new Explorer(frame, library), component));
  pages.set(root, page);
  await (await page).update(component);
}

/** @param {Component} component */
export async function leave({ parentElement }) {
  const page = await pages.get(parentElement);
  if (parentElement.isConnected) return;
  page?.gone.abort();
  page?.explorer.stage.destroy();
}

class GraphPage {
  #query = "";
  #requests = 0;
  #revision = 0;
  #waiting = false;
  /** Whether the next revision is this page's own, and so is drawn already. */
  #edited = false;
  gone = new AbortController();
  /** The stream and part that are drawn. */
  #part = "";
  /** @type {number | null} */
  #focus = null;

  /** @param {Explorer} explorer @param {Component} component */
  constructor(explorer, component) {
    this.explorer = explorer;
    this.component = component;
    this.linking = explorer.editing = new Linking(explorer, component.data.identity, {
      signal: this.gone.signal,
      onSaved: () => {
        this.#edited = true;
        this.#rerun();
      },
      onRefused: () => this.#load().then(() => this.#rerun()),
    });
    // The stream may have been edited in another tab.
    document.addEventListener("visibilitychange", () => document.hidden || this.#rerun(), {
      signal: this.gone.signal,
    });
  }

  /** Brings the figures below the graph up to date. */
  #rerun() {
    if (this.explorer.host.isConnected) this.component.setTriggerValue("saved", Date.now());
  }

  /** @param {Component} component */
  async update(component) {
    this.component = component;
    const query = `${new URLSearchParams(component.data.drawing)}`;
    const { revision } = component.data;
    const outdated = revision !== this.#revision && !this.#edited;
    if (revision !== this.#revision) [this.#revision, this.#edited] = [revision, false];
    if (query === this.#query && outdated && !this.linking.outbox.pending.length) {
      await this.#load();
    } else if (query !== this.#query) {
      this.#query = query;
      const { awaited, focus } = component.data;
      this.#wait(true);
      this.explorer.status.textContent = "Loading…";
      this.explorer.host.ariaBusy = "true";
      if (awaited) {
        if (!(await this.#load(`&around=${focus ?? component.data.drawing.start}`))) return;
        if (focus !== null) this.explorer.select(focus);
        this.explorer.status.textContent = "Predicting the rest…";
      }
      await this.#load();
    }
    const { focus } = this.component.data;
    if (this.#waiting) return;
    if (focus !== null && focus !== this.#focus) {
      this.explorer.select(focus);
      this.explorer.host.scrollIntoView({ block: "nearest" });
    }
    this.#focus = focus;
  }

  #arrived() {
    const { awaited, drawing } = this.component.data;
    if (this.#waiting) this.explorer.status.textContent = "";
    if (this.#waiting && awaited) this.component.setStateValue("drawn", drawing);
    this.#wait(false);
  }

  /** A figure of the first screen alone would pass for the whole. @param {boolean} waiting */
  #wait(waiting) {
    this.#waiting = waiting;
    for (const download of this.explorer.downloads) download.disabled = waiting;
  }

  /** Says whether the graph on show is now the one asked for. @param {string} [screen] Asks for a first screen alone. */
  async #load(screen = "") {
    const { explorer, linking } = this;
    const [request, { stream, start }] = [++this.#requests, this.component.data.drawing];
    await linking.outbox.flush();
    const answer = await fetch(`/graph/network?${this.#query}${screen}`)
      .then((response) => response.json())
      .catch(() => ({ error: "The graph could not be loaded. Reload the page to try again." }));
    if (request !== this.#requests) return false;
    if (answer.error) {
      explorer.status.textContent = answer.error;
      return false;
    }
    const part = `${start} ${stream}`;
    const samePart = part === this.#part;
    this.#part = part;
    linking.reset(stream);
    explorer.show(answer, samePart);
    explorer.host.ariaBusy = "false";
    if (!screen) this.#arrived();
    return true;
  }
}
