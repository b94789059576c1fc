/**
 * The shapes of data that the graph's modules hand to each other.
 *
 * @typedef {object} Mark A code that a message or a link has.
 * @property {string} name
 * @property {string} colour
 * @property {string} [scheme]
 * @property {boolean} [guessed] It is only suggested.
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
 * @property {boolean} [outside] It lies before the part on show, and is there only as a parent.
 * @property {boolean} [notice]
 * @property {string} [time]
 * @property {string} [problem] The text of its problem sentences.
 * @property {string} [resolution]
 * @property {Mark[]} [codes] Its own and its sentences'. The first colours its dot.
 * @property {string[]} [differences] Where two overlaid layers disagree about it, in words.
 *
 * @typedef {"decided" | "suggested" | "shared" | "first" | "second" | "uncompared"} EdgeKind
 * @typedef {{from: number, to: number, kind: EdgeKind, codes?: Mark[]}} Edge From a reply to its parent.
 * @typedef {{nodes: Node[], edges: Edge[]}} Graph Nodes are in posting order.
 * @typedef {Graph & {title: string, layers: string[], editable: boolean}} Network A stream, or part of a long one.
 *
 * @typedef {"message" | "problem" | "resolution" | "notice"} Group
 * @typedef {object} Styles What pyvis and `style.py` say about drawing.
 * @property {{groups: Record<Group, {shape: string, size: number}>}} options
 * @property {Record<EdgeKind, {width: number, dashes?: number[]}>} edgeKinds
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
 * @typedef {object} Line
 * @property {Dot} from
 * @property {Dot} to
 * @property {EdgeKind} kind
 * @property {object | boolean} smooth
 * @property {Mark[]} [codes]
 * @property {number} [track] The x at which it runs beside its lane.
 *
 * @typedef {{box: Box, hue: number}} Band The backdrop of one conversation.
 *
 * @typedef {object} Label
 * @property {Node} node
 * @property {Box} box
 * @property {"row" | "card" | "tile" | "bar"} form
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
 * @property {number} [squeeze] Set where it was shrunk to fit: the size of its dots, below 1.
 */

export {};
