/** Tells a vis-network data set only what has changed, since it is slow to take an item in. */

/** @typedef {{id: string | number}} Item */

export class Mirror {
  /** @type {Map<Item["id"], string>} What the data set holds, as JSON. */
  #held = new Map();

  /** @param {any} dataSet */
  constructor(dataSet) {
    this.dataSet = dataSet;
  }

  /** @param {Item[]} items */
  keepOnly(items) {
    const kept = new Set(items.map((item) => item.id));
    const gone = [...this.#held.keys()].filter((id) => !kept.has(id));
    for (const id of gone) this.#held.delete(id);
    if (gone.length) this.dataSet.remove(gone);
  }

  /** @param {Item[]} items */
  put(items) {
    const changed = items.filter((item) => this.#held.get(item.id) !== JSON.stringify(item));
    for (const item of changed) this.#held.set(item.id, JSON.stringify(item));
    if (changed.length) this.dataSet.update(changed);
  }
}
