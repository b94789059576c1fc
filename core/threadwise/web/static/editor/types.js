// The shapes that Python sends and receives. Offsets count code points, as Python does.

/**
 * @typedef {object} Setup What the page knows when it mounts the editor.
 * @property {string} identity Stands for one person in one project.
 * @property {string} stream
 * @property {"annotate" | "adjudicate"} task
 * @property {string | null} message The id that a deep link names.
 * @property {number | null} start Where the sentence that it names begins.
 * @property {string | null} scheme The task that it names.
 */

/**
 * @typedef {object} Code
 * @property {string} id What is stored. It outlasts a change of name.
 * @property {string} name
 * @property {string} key
 * @property {string} colour
 * @property {string} meaning
 * @property {boolean} retired It is shown where it was given, but no longer offered.
 * @property {string | null} kind What a built-in label collapses to.
 */

/**
 * @typedef {object} Scheme
 * @property {string} id
 * @property {string} name
 * @property {"message" | "sentence" | "link"} unit
 * @property {boolean} several Whether an item may have more than one code.
 * @property {Code[]} codes
 * @property {Record<string, string>} aliases The code that stands for a merged one, or another set's.
 */

/**
 * @typedef {object} Standing How far the work on a stream has come.
 * @property {number[]} overview The `Status` bits of every message.
 * @property {Record<string, number[]>} work For each task, the `Work` bits of every message.
 * @property {string[]} wanted The tasks that the person's assignments here ask for.
 * @property {Dispute[]} disputes
 */

/**
 * @typedef {object} Surroundings
 * @property {Scheme[]} schemes
 * @property {string} codebook Changes whenever the schemes do.
 * @property {boolean} unassigned Whether the person works as if without assignments.
 * @property {string} order Changes whenever a position stands for another message.
 * @property {string} guidelines
 * @property {boolean} compact Whether the messages are short enough for a line each.
 * @property {number | null} linked The position that a deep link names.
 * @property {number} resume The position of the latest edit.
 * @property {Change[][]} undo
 * @property {Change[][]} redo
 * @property {Quote[]} quotes
 */

/** @typedef {Standing & Surroundings} Opening */

/** @typedef {Record<string, any>} Answers By the item names of items.js. */

/**
 * @typedef {object} Block A stretch of a message's text.
 * @property {number} start
 * @property {number} end
 * @property {"sentence" | "quote" | "signature" | "other"} kind
 * @property {boolean} code
 * @property {string} gap The white space before it.
 */

/**
 * @typedef {object} Message
 * @property {number} position
 * @property {string} id
 * @property {string | null} author
 * @property {string | null} time
 * @property {string} text
 * @property {Block[]} blocks
 * @property {Answers} decided This person's decisions.
 * @property {Answers} given What holds until they decide: the reference, or gold in adjudication.
 * @property {string[]} remarks The annotators' notes, for an adjudicator.
 * @property {number} flags How many of them have flagged it, likewise.
 * @property {boolean} blind
 */

/** @typedef {{position: number, id: string, author: string | null, text: string, match?: string, flagged?: boolean}} Quote */
/** @typedef {{parent: number | null, confidence: number | null, reason: string}} Candidate */

/**
 * @typedef {object} Suggestion
 * @property {number} position
 * @property {Answers} answers
 * @property {Record<string, number | null>} confidence By item.
 * @property {Candidate[]} candidates
 * @property {string} model The models that made it.
 * @property {string} work The tasks that it was asked for.
 */

/** @typedef {"decided" | "given" | "suggested" | "open"} Source */
/** @typedef {{answer: any, source: Source, confidence?: number | null}} Shown */
/** @typedef {Shown & {item: string, scheme: Scheme, codes: Code[]}} Coded */
/** @typedef {{scheme: Scheme, items: string[]}} Target What a code's key would decide. */
/** @typedef {{position: number, item: string, before: any, after: any}} Change */

/**
 * @typedef {object} Edit What one key did. It names messages by id: an import can shift positions.
 * @property {string} stream
 * @property {string} task
 * @property {"do" | "undo" | "redo"} step
 * @property {{message: string, item: string, parent?: string, before?: any, after: any, shown: any}[]} changes
 */

/**
 * @typedef {object} Dispute
 * @property {number} position
 * @property {string} item Or "phrases", for all of them.
 * @property {{answers: Answers, preview: string}[]} alternatives
 * @property {boolean} settled
 * @property {boolean} changed An annotator has changed their answer since it was adjudicated.
 */

/**
 * @typedef {object} Choice A card in the dock: an answer that one key gives.
 * @property {string} key
 * @property {Answers} answers
 * @property {number | null} confidence
 * @property {string} reason
 */

export {};
