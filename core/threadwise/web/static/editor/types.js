// The shapes that Python sends and receives. Offsets count code points, as Python does.

/**
 * @typedef {object} Setup What the page knows when it mounts the editor.
 * @property {string} identity Stands for one person in one project.
 * @property {string} stream
 * @property {"annotate" | "adjudicate"} task
 * @property {string | null} message The id that a deep link names.
 * @property {number | null} start Where the sentence that it names begins.
 * @property {Label[]} labels
 * @property {string[]} choiceKeys Keys that no label uses.
 * @property {string} guidelines
 * @property {Record<string, string>} aliases How the labels of other sets are shown.
 */

/** @typedef {{name: string, key: string, collapses_to: string, meaning: string}} Label */

/**
 * @typedef {object} Opening
 * @property {number[]} overview The `Status` bits of every message.
 * @property {boolean} compact Whether the messages are short enough for a line each.
 * @property {number | null} linked The position that a deep link names.
 * @property {number} resume The position of the latest edit.
 * @property {Change[][]} undo
 * @property {Change[][]} redo
 * @property {Quote[]} quotes
 * @property {Dispute[]} disputes
 */

/**
 * Answers by item: "parents", "note", "flag", "sentence:START-END" and "phrase:START-END".
 * @typedef {Record<string, any>} Answers
 */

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
 * @property {boolean} blind
 */

/** @typedef {{position: number, id: string, author: string | null, text: string, match?: string}} Quote */
/** @typedef {{parent: number | null, confidence: number | null, reason: string}} Candidate */

/**
 * @typedef {object} Suggestion
 * @property {number} position
 * @property {Answers} answers
 * @property {Record<string, number | null>} confidence By item.
 * @property {Candidate[]} candidates
 */

/** @typedef {"decided" | "given" | "suggested" | "open"} Source */
/** @typedef {{position: number, item: string, before: any, after: any}} Change */

/**
 * @typedef {object} Edit What one key did. It names messages by id: an import can shift positions.
 * @property {string} stream
 * @property {string} task
 * @property {"do" | "undo" | "redo"} step
 * @property {{message: string, item: string, before: any, after: any, shown: any}[]} changes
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
