/** Where messages go, in lanes, rows and depths. The same graph always gets the same places. */

/** @import { Edge, Graph, Node } from "./types.js" */

/**
 * Each message's conversation, named by its earliest message.
 * @param {Edge[]} edges
 * @returns {(id: number) => number}
 */
export function conversationOf(edges) {
  /** @type {Map<number, number>} */
  const earlier = new Map();
  /** @param {number} id */
  function find(id) {
    let first = id;
    for (let next; (next = earlier.get(first)) !== undefined;) first = next;
    if (first !== id) earlier.set(id, first);
    return first;
  }
  for (const { from, to } of edges) {
    const [a, b] = [find(from), find(to)];
    if (a !== b) earlier.set(Math.max(a, b), Math.min(a, b));
  }
  return find;
}

/**
 * A lane for each conversation, which it keeps from its first message to its last.
 * @param {number[][]} conversations The ids in each, ascending, by first message.
 * @param {Map<number, number>} [before] Lanes from the last drawing, kept where they are free.
 * @returns {Map<number, number>} Each message's lane.
 */
export function lanes(conversations, before = new Map()) {
  const laneOf = new Map();
  /** @type {number[][][]} The conversations in each lane. */
  const taken = [];
  /** @param {number[]} ids */
  const former = (ids) => ids.map((id) => before.get(id)).find((lane) => lane !== undefined);
  /** @param {number[]} ids @param {number} lane */
  const isFree = (ids, lane) =>
    !taken[lane]?.findLast((other) => other[0] <= last(ids) && ids[0] <= last(other));
  /** @param {number[]} ids @param {number} lane */
  function settle(ids, lane) {
    // With nothing to keep, conversations come in order, and only a lane's latest can be in the way.
    taken[lane] = before.size ? [...(taken[lane] ?? []), ids] : [ids];
    for (const id of ids) laneOf.set(id, lane);
  }
  for (const ids of conversations) {
    const lane = former(ids);
    if (lane !== undefined && isFree(ids, lane)) settle(ids, lane);
  }
  for (const ids of conversations.filter((ids) => !laneOf.has(ids[0]))) {
    let lane = 0;
    while (!isFree(ids, lane)) lane++;
    settle(ids, lane);
  }
  return laneOf;
}

/**
 * The messages in reading order: a conversation at a time, each reply under its latest parent.
 * `forks` counts the ancestors with several replies; `first` says that no sibling comes before.
 * @param {Graph} graph
 */
export function forest({ nodes, edges }) {
  const present = new Set(nodes.map((node) => node.id));
  /** @type {Map<number, number>} */
  const parentOf = new Map();
  for (const { from, to } of edges) {
    if (present.has(to)) parentOf.set(from, Math.max(to, parentOf.get(from) ?? to));
  }
  const replies = Map.groupBy(nodes, (node) => parentOf.get(node.id));
  const conversation = conversationOf(edges);
  const pending = (replies.get(undefined) ?? [])
    .sort((a, b) => conversation(b.id) - conversation(a.id) || b.id - a.id)
    .map((node) => ({ node, depth: 0, forks: 0, first: false }));
  const order = [];
  for (let place; (place = pending.pop());) {
    order.push({ ...place, conversation: conversation(place.node.id) });
    const children = replies.get(place.node.id) ?? [];
    const forks = place.forks + Number(children.length > 1);
    for (const node of children.toReversed()) {
      pending.push({ node, depth: place.depth + 1, forks, first: node === children[0] });
    }
  }
  return order;
}

/** The height of the bend in which a line leaves its track. */
export const CORNER = 12;

/**
 * A track beside the lane for each link that passes other messages, so that no two run on top of
 * each other. Like links to one parent share a track, and shorter ones lie further in.
 * @param {Edge[]} edges Those of one conversation.
 * @param {Map<number, number>} rank
 * @returns {Map<Edge, number>} From 1.
 */
export function tracks(edges, rank) {
  const at = (/** @type {number} */ id) => rank.get(id) ?? 0;
  const passing = edges.filter(({ from, to }) => at(from) - at(to) > 1);
  const alike = Map.groupBy(
    passing,
    ({ to, kind, codes }) => `${to} ${kind} ${codes?.[0]?.colour}`,
  );
  const bundles = [...alike.values()]
    .map((links) => ({
      links,
      top: at(links[0].to),
      end: Math.max(...links.map((x) => at(x.from))),
    }))
    .sort((a, b) => a.end - a.top - (b.end - b.top));
  /** @type {(typeof bundles)[]} */
  const taken = [];
  const trackOf = new Map();
  for (const bundle of bundles) {
    let track = 0;
    while (taken[track]?.some(({ top, end }) => top < bundle.end && bundle.top < end)) track++;
    (taken[track] ??= []).push(bundle);
    for (const link of bundle.links) trackOf.set(link, track + 1);
  }
  return trackOf;
}

/**
 * A curve for a reply within a lane: straight to the message just above, else an arc around those
 * between, which swings out further the longer it is.
 * @param {number} length
 * @param {number} passed How many messages of the lane lie between its ends.
 * @param {number} room The widest swing.
 */
export function arc(length, passed, room) {
  if (passed === 0) return false;
  const swing = (room * (passed + 1)) / (passed + 3);
  return { enabled: true, type: "curvedCW", roundness: Math.min(0.4, (2.5 * swing) / length) };
}

/** @template T @param {T[]} items */
export const last = (items) => items[items.length - 1];

/** Each message's place within its conversation. @param {number[][]} conversations */
export const ranks = (conversations) =>
  new Map(conversations.flatMap((members) => members.map((id, n) => [id, n])));

/** @param {number} value @param {number} least @param {number} most */
export const within = (value, least, most) => Math.max(least, Math.min(value, most));
