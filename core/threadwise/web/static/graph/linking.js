/** Linking by click on the Graph page. Edits travel through the editor's outbox. */

import { outboxOf } from "../editor/outbox.js";
import { button, make } from "./controls.js";

/** @import { Explorer } from "./explorer.js" */
/** @import { Edge, Node } from "./types.js" */

export class Linking {
  stream = "";
  /** @type {{reply: Node, adding: boolean} | null} The message that waits for a parent. */
  #armed = null;
  /** @type {{reply: Node, edges: Edge[], change: any}[]} */
  #done = [];

  /**
   * @param {Explorer} explorer
   * @param {string} identity
   * @param {{onSaved: () => void, onRefused: () => void, signal: AbortSignal}} handlers
   */
  constructor(explorer, identity, { onSaved, onRefused, signal }) {
    this.explorer = explorer;
    this.outbox = outboxOf(identity);
    let refusal = "";
    const onChange = () => {
      const { trouble, pending } = this.outbox;
      if (trouble) return this.#say(`Not saved yet, and kept in this browser. ${trouble}`);
      this.#say(refusal || (pending.length ? "Saving…" : "Saved"));
      if (refusal) onRefused();
      else if (!pending.length) onSaved();
      refusal = "";
    };
    const onSettled = (/** @type {unknown} */ _, /** @type {string | null} */ reason) => {
      if (reason) refusal = `Your edit ${reason}`;
      return true;
    };
    this.outbox.listen({ onChange, onSettled }, signal);
  }

  /** Another graph is on show. @param {string} stream */
  reset(stream) {
    [this.stream, this.#armed, this.#done] = [stream, null, []];
  }

  /** @param {Node} node */
  actions(node) {
    const query = new URLSearchParams({ stream: this.stream, message: node.name ?? "" });
    const open = make("a", { href: `/annotate?${query}` }, "Open in the editor");
    if (!this.explorer.network.editable || node.outside) return [open];
    if (this.#armed) return [button("Cancel", "Stop linking (Esc)", () => this.cancel())];
    const parents = this.#parentsOf(node);
    const offers = [
      node.id > 0 &&
        button("Link", "Choose its parent (Shift-click)", () => this.#arm(node, false)),
      parents.length && button("Add parent", "Choose another", () => this.#arm(node, true)),
      !(node.own && node.starts) &&
        button("No parent", "It starts a conversation", () => this.#decide(node, [])),
      this.#done.length && button("Undo", "Take back the last link", () => this.#undo()),
    ];
    return [open, ...offers.filter((offer) => offer instanceof HTMLElement)];
  }

  /** @param {Node} parent @param {boolean} shift */
  pick(parent, shift) {
    const { network, stage } = this.explorer;
    const reply = this.#armed?.reply ?? (shift && this.explorer.node(stage.selected));
    if (!reply) return false;
    if (!network.editable) {
      this.#say("To link, show “My work”, fully loaded and without a comparison.");
    } else if (reply.outside) {
      this.#say("That message lies in an earlier part. Open that part to link it.");
    } else if (parent.id >= reply.id) {
      this.#say("A message can only reply to an earlier one.");
    } else {
      const kept = this.#armed?.adding ? this.#parentsOf(reply) : [];
      this.#decide(
        reply,
        [...new Set([...kept, parent.id])].sort((a, b) => a - b),
      );
    }
    return true;
  }

  cancel() {
    this.#armed = null;
    this.#say("");
    this.explorer.describe();
  }

  /** @param {Node} reply @param {boolean} adding */
  #arm(reply, adding) {
    this.#armed = { reply, adding };
    this.#say(`Click the parent of #${reply.id + 1}, or select it and press Enter.`);
    this.explorer.describe();
  }

  /** @param {Node} reply @param {number[]} parents */
  #decide(reply, parents) {
    const { edges } = this.explorer.network;
    const names = (/** @type {number[]} */ ids) => ids.map((id) => this.explorer.node(id)?.name);
    const shown = reply.state === "unknown" ? null : names(this.#parentsOf(reply));
    const change = {
      message: reply.name,
      item: "parents",
      before: reply.own ? shown : null,
      after: names(parents),
      shown: reply.own ? (reply.offered ?? null) : shown,
    };
    const links = edges.filter((edge) => edge.from === reply.id);
    this.#done.push({ reply, change, edges: links });
    /** @type {Node} */
    const decided = {
      ...reply,
      own: true,
      state: "decided",
      starts: !parents.length,
      offered: change.shown,
    };
    this.#send(
      "do",
      change,
      decided,
      parents.map((to) => ({
        ...links.find((link) => link.to === to),
        from: reply.id,
        to,
        kind: "decided",
      })),
    );
  }

  #undo() {
    const step = this.#done.pop();
    if (!step) return;
    const { reply, edges, change } = step;
    this.#send("undo", { ...change, before: change.after, after: change.before }, reply, edges);
  }

  /** @param {"do" | "undo"} step @param {any} change @param {Node} reply @param {Edge[]} links */
  #send(step, change, reply, links) {
    const { explorer } = this;
    this.#armed = null;
    this.#say("Saving…");
    this.outbox.add({ stream: this.stream, task: "annotate", step, changes: [change] });
    const nodes = explorer.network.nodes.map((node) => (node.id === reply.id ? reply : node));
    const edges = [...explorer.network.edges.filter((edge) => edge.from !== reply.id), ...links];
    explorer.show({ ...explorer.network, nodes, edges }, true);
    explorer.select(reply.id);
  }

  /** @param {Node} reply */
  #parentsOf(reply) {
    return this.explorer.network.edges.filter(({ from }) => from === reply.id).map(({ to }) => to);
  }

  /** @param {string} text */
  #say(text) {
    this.explorer.status.textContent = text;
  }
}
