// The browser's storage, which may be full, switched off or hold anything.

export class Shelf {
  /** @param {"localStorage" | "sessionStorage"} kind */
  constructor(kind) {
    this.kind = kind;
  }

  /** @param {string} key @returns {any} */
  read(key) {
    return this.#attempt((storage) => JSON.parse(storage.getItem(key) ?? "null"));
  }

  /** Whether it was kept. @param {string} key @param {unknown} value */
  write(key, value) {
    return this.#attempt((storage) => storage.setItem(key, JSON.stringify(value))) !== null;
  }

  /** @param {string} key */
  remove(key) {
    this.#attempt((storage) => storage.removeItem(key));
  }

  /** @param {string} prefix */
  keys(prefix) {
    return (this.#attempt(Object.keys) ?? []).filter((key) => key.startsWith(prefix));
  }

  /** @template T @param {(storage: Storage) => T} use */
  #attempt(use) {
    try {
      return use(window[this.kind]);
    } catch {
      return null;
    }
  }
}

export const inBrowser = new Shelf("localStorage");
export const inTab = new Shelf("sessionStorage");
