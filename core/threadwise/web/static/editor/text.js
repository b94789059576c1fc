// A message's text: sentences with their labels, phrases, code, and folded quotes and signatures.

/** @import { Editor } from "./editor.js" */
/** @import { Block, Message } from "./types.js" */
import { chip, h, spoken } from "./dom.js";
import { overlap, sentenceItem, slice, spanOf } from "./spans.js";

/** @param {Editor} editor @param {Message} message @param {Set<number>} opened */
export function textOf(editor, message, opened) {
  const { cursor, view } = editor;
  const current = message.position === cursor.position && view.sentences;
  const selected = new Set(current ? cursor.items : []);
  const focus = current ? cursor.sentences[cursor.sentence] : undefined;
  return message.blocks.flatMap((block) => {
    const words = () =>
      h(
        "span",
        { class: block.code ? "words code" : "words", dir: block.code ? "ltr" : "auto" },
        ...pieces(editor, message, block),
      );
    const element =
      block.kind === "sentence"
        ? sentence(editor, message, block, words())
        : block.kind === "other"
          ? h("div", { class: "other" }, words())
          : fold(message, block, view.unfolded !== opened.has(block.start) && words());
    element.classList.toggle("selected", selected.has(sentenceItem(block)));
    element.classList.toggle("focus", block === focus);
    element.classList.toggle("paragraph", block.gap.length > 1);
    return [h("span", { class: "gap" }, block.gap), element];
  });
}

/** @param {Editor} editor @param {Message} message @param {Block} block @param {HTMLElement} words */
function sentence({ stream }, { position }, block, words) {
  const item = sentenceItem(block);
  const { answer, source } = stream.inPlay(position, item);
  const label = answer && stream.label(answer);
  const confidence = stream.suggestions.get(position)?.confidence[item];
  const name = label ? spoken(label.name) : "";
  return h(
    "div",
    {
      class: "sentence",
      "data-item": item,
      "data-kind": label?.collapses_to,
      "data-source": source,
    },
    chip("tag", name || "?", name || "Label", source, confidence),
    words,
  );
}

/** @param {Message} message @param {Block} block @param {HTMLElement | false} words */
function fold(message, block, words) {
  const lines = slice(message, block.start, block.end).split("\n");
  const gist = lines.find((line) => /^\s*>.*\w/.test(line))?.replace(/^[\s>]+/, "");
  const summary =
    block.kind === "quote"
      ? `Quote, ${lines.length} line${lines.length > 1 ? "s" : ""}`
      : "Signature";
  const attributes = { tabindex: "-1", "data-fold": block.start, "aria-expanded": String(!!words) };
  const preview = !words && block.kind === "quote" && gist ? `: ${gist.slice(0, 120)}` : "";
  return h("div", { class: "fold" }, h("button", attributes, summary + preview), words);
}

/** A block, cut wherever a phrase or the selection starts or ends. @param {Editor} editor @param {Message} message @param {Block} block */
function pieces({ stream, cursor }, message, block) {
  const { position } = message;
  const phrases = stream.phrases(position).filter((item) => overlap(spanOf(item), block));
  const picked = position === cursor.position ? cursor.phrase : null;
  const edges = [...phrases.map(spanOf), picked ?? block].flatMap(({ start, end }) => [start, end]);
  const inside = edges.filter((edge) => block.start < edge && edge < block.end);
  const cuts = [...new Set([block.start, ...inside, block.end])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const piece = h("span", { "data-start": start }, slice(message, start, end));
    piece.classList.toggle("picked", !!picked && overlap(picked, { start, end }));
    const phrase = phrases.find((item) => overlap(spanOf(item), { start, end }));
    if (phrase) {
      const label = stream.label(stream.inPlay(position, phrase).answer);
      piece.classList.add("phrase");
      piece.dataset.kind = label.collapses_to;
      if (end >= spanOf(phrase).end) piece.dataset.label = spoken(label.name);
    }
    return piece;
  });
}
