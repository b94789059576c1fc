// Requests to the editor's routes.

const ROOT = "/api/editor/";
/** A server that hangs must hold up neither the keys nor the retries. */
const PATIENCE_MS = 10_000;

/** The server answered, and said no. */
export class Refusal extends Error {
  /** @param {string} message @param {number} [status] */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {string} route @param {RequestInit} options @param {number} patience @returns {Promise<any>} */
async function request(route, options, patience) {
  const response = await fetch(ROOT + route, { ...options, signal: AbortSignal.timeout(patience) });
  if (response.ok) return response.json();
  if (response.status >= 500) throw new Error("The server could not answer.");
  throw new Refusal((await response.json()).error, response.status);
}

/** @param {string} route @param {Record<string, any>} query */
export const get = (route, query, patience = PATIENCE_MS) =>
  request(`${route}?${new URLSearchParams(query)}`, {}, patience);

/** @param {string} route @param {unknown} body */
export function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  return request(route, { method: "POST", headers, body: JSON.stringify(body) }, PATIENCE_MS);
}

/** For what no key waits for, and may take long: a model's work, or a first read of a huge stream. */
export const LONG_PATIENCE_MS = 120_000;
