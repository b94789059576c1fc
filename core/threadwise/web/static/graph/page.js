/** The Graph page's component: fetches what Streamlit asks for and hands it to an explorer. */

import { make } from "./controls.js";
import { Explorer } from "./explorer.js";
import { Linking } from "./linking.js";
import { loadLibrary } from "./stage.js";

/**
 * @typedef {object} Component
 * @property {ShadowRoot} parentElement
 * @property {{drawing: Record<string, string>, identity: string, focus: number | null, awaited: boolean}} data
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
  if (!parentElement.isConnected) page?.explorer.stage.destroy();
}

class GraphPage {
  #query = "";
  #requests = 0;
  /** @type {number | null} */
  #focus = null;

  /** @param {Explorer} explorer @param {Component} component */
  constructor(explorer, component) {
    this.explorer = explorer;
    this.component = component;
    this.linking = explorer.editing = new Linking(explorer, component.data.identity, {
      // The rerun brings the figures below the graph up to date.
      onSaved: () =>
        explorer.host.isConnected && this.component.setTriggerValue("saved", Date.now()),
      onRefused: () => this.#load(),
    });
  }

  /** @param {Component} component */
  async update(component) {
    this.component = component;
    const query = `${new URLSearchParams(component.data.drawing)}`;
    if (query !== this.#query) {
      this.#query = query;
      const warning = component.data.awaited ? " A long stream’s first prediction is slow." : "";
      this.explorer.status.textContent = `Loading…${warning}`;
      if (!(await this.#load())) return;
      this.explorer.status.textContent = "";
      if (component.data.awaited) this.component.setStateValue("drawn", component.data.drawing);
    }
    const { focus } = this.component.data;
    if (focus !== null && focus !== this.#focus) {
      this.explorer.select(focus);
      this.explorer.host.scrollIntoView({ block: "nearest" });
    }
    this.#focus = focus;
  }

  /** Says whether the graph on show is now the one asked for. */
  async #load() {
    const { explorer, linking } = this;
    const [request, { stream }] = [++this.#requests, this.component.data.drawing];
    explorer.host.ariaBusy = "true";
    await linking.outbox.flush();
    const answer = await fetch(`/graph/network?${this.#query}`)
      .then((response) => response.json())
      .catch(() => ({ error: "The graph could not be loaded. Reload the page to try again." }));
    if (request !== this.#requests) return false;
    if (answer.error) {
      explorer.status.textContent = answer.error;
      return false;
    }
    const sameStream = stream === linking.stream;
    linking.reset(stream);
    explorer.show(answer, sameStream);
    explorer.host.ariaBusy = "false";
    return true;
  }
}
