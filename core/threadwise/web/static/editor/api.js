// Requests to the editor's routes.

const ROOT = "/api/editor/";

/** The server answered, and said no. */
export class Refusal extends Error {}

/** @param {string} route @param {RequestInit} [options] @returns {Promise<any>} */
async function request(route, options) {
  const response = await fetch(ROOT + route, options);
  if (response.ok) return response.json();
  if (response.status >= 500) throw new Error("The server could not answer.");
  throw new Refusal((await response.json()).error);
}

/** @param {string} route @param {Record<string, any>} query */
export const get = (route, query) => request(`${route}?${new URLSearchParams(query)}`);

/** @param {string} route @param {unknown} body */
export const post = (route, body) =>
  request(route, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    // A connection that hangs must not hold up the retries.
    signal: AbortSignal.timeout(10_000),
  });
