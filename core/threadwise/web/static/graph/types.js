/**
 * The shapes of data that the graph's modules hand to each other.
 *
 * @typedef {object} Node A message.
 * @property {number} id Its position in the stream.
 * @property {string} label Its author.
 * @property {string} text
 * @property {"decided" | "suggested" | "unknown"} state What is known of its parents.
 * @property {string} [name] Its id in the stream.
 * @property {string} [words] Its text without quotes and signature.
 * @property {boolean} [own] Its parents are the reader's own decision.
 * @property {unknown} [offered] The parents that were on screen before that decision.
 * @property {boolean} [starts] It is known, or suggested, to have no parent.
 * @property {number} [messages] Its size, where it stands for a whole conversation.
 * @property {boolean} [notice]
 * @property {string} [time]
 * @property {string} [problem] The text of its problem sentences.
 * @property {string} [resolution]
 * @property {string[]} [guessed] Those of "problem" and "resolution" that are only suggested.
 * @property {string[]} [differences] Where two overlaid layers disagree about it, in words.
 *
 * @typedef {"decided" | "suggested" | "shared" | "first" | "second" | "uncompared"} EdgeKind
 * @typedef {{from: number, to: number, kind: EdgeKind}} Edge From a reply to its parent.
 * @typedef {{nodes: Node[], edges: Edge[]}} Graph Nodes are in posting order.
 * @typedef {Graph & {title: string, layers: string[], editable: boolean}} Network A whole stream.
 *
 * @typedef {{width: number, height: number}} Size
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {{x: number, y: number, scale: number}} Camera The point at the top left, and the zoom.
 *
 * @typedef {object} Dot A message's point, or without a node an unseen end of a line.
 * @property {number | string} id
 * @property {number} x
 * @property {number} y
 * @property {number} hue An index into the theme's colours.
 * @property {Node} [node]
 *
 * @typedef {{from: Dot, to: Dot, kind: EdgeKind, smooth: object | boolean}} Line
 * @typedef {{box: Box, hue: number}} Band The backdrop of one conversation.
 *
 * @typedef {object} Label
 * @property {Node} node
 * @property {Box} box
 * @property {"row" | "card" | "tile"} form
 * @property {number} hue
 * @property {number} [leader] The x of its dot, where that is far enough off to need a line.
 *
 * @typedef {object} Scene Everything to draw, laid out.
 * @property {Dot[]} dots
 * @property {Line[]} lines
 * @property {Label[]} labels
 * @property {Band[]} bands
 * @property {number} width
 * @property {number} height
 * @property {boolean} [axis] Whether times stand down its left side.
 */

export {};
