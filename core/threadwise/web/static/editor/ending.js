// The end of a stream, which leads back to what is left and on to the next.

/** @import { Editor } from "./editor.js" */
/** @import { Standing } from "./types.js" */
import { LONG_PATIENCE_MS } from "./api.js";
import { showDialog } from "./dialogs.js";
import { counted, h } from "./dom.js";
import { LINKS } from "./items.js";
import { toFlagged, workOn } from "./moving.js";
import { Status, Work } from "./stream.js";

/** What is left is the server's word: a mend, anyone's, can reopen what looked done. @param {Editor} editor */
export function showEnding(editor) {
  const { task, view, stream, edits } = editor;
  if (view.alone) {
    view.alone = null;
    return editor.notices.tell("That was the end of the conversation.");
  }
  editor.whenAnswered(
    () => stream.ask("following", {}, LONG_PATIENCE_MS),
    (/** @type {Standing & {next: {id: string, title: string} | null}} */ answer) => {
      // This tab cannot say what is left of a scheme that it has never heard of.
      if (Object.keys(answer.work).some((each) => !stream.tasks.includes(each)))
        return editor.offerCodebook();
      edits.renew(stream.recount(answer));
      if ("take" in task) task.take(answer.disputes);
      if (!editor.typing) showWhatIsLeft(editor, answer.next);
    },
  );
}

/** @param {Editor} editor @param {{id: string, title: string} | null} next */
function showWhatIsLeft(editor, next) {
  const { task, stream, view } = editor;
  const { done, total } = task.progress();
  const notices = skippedNotices(editor);
  const hidden = stream.wanted.filter(
    (each) => !view.work.includes(each) && stream.work[each]?.includes(Work.ASKED),
  );
  const names = hidden.map((each) => stream.schemes.get(each)?.name ?? "Links").join(", ");
  const flagged = stream.overview.filter((status) => status & Status.FLAGGED).length;
  /** @param {string} text @param {() => unknown} act */
  const button = (text, act) => {
    const onclick = () => {
      dialog.close();
      editor.run(act);
    };
    return h("button", { onclick }, text);
  };
  const buttons = [
    done < total &&
      button(`Go to the ${(total - done).toLocaleString()} left`, () => editor.goToOpen()),
    hidden.length > 0 && button(`Work on ${names}`, () => resume(editor, hidden)),
    notices.length > 0 &&
      (notices.every((at) => onlyLinkIsOpen(editor, at))
        ? button("Mark the notices as starts", () => startAll(editor, notices))
        : button("Show the notices", () => resume(editor, view.work))),
    next && button(`Open ${next.title}`, () => editor.open(next.id)),
    button("Stay here", () => {}),
    flagged > 0 && button(`Go to the ${flagged.toLocaleString()} flagged`, () => toFlagged(editor)),
  ].filter((each) => !!each);
  buttons[0].autofocus = true;
  const complete = done === total && !hidden.length && !notices.length;
  const lines = [
    `${done.toLocaleString()} of ${total.toLocaleString()} ${task.unit}.`,
    hidden.length > 0 && `Your assignment also asks for: ${names}.`,
    notices.length > 0 && `Still in your queue: ${counted(notices.length, "hidden notice")}.`,
    !next &&
      (complete && stream.wanted.length
        ? "You have finished your queue."
        : "No other stream is waiting."),
  ];
  const dialog = showDialog(
    editor,
    complete ? "Stream complete" : "End of the stream",
    h("p", {}, lines.filter(Boolean).join(" ")),
    h("p", { class: "buttons" }, ...buttons),
  );
}

/** Assigned notices that the view passes over. They would keep the queue open. @param {Editor} editor */
function skippedNotices({ stream, view }) {
  const tasks = view.hideNotices ? view.work.filter((task) => stream.wanted.includes(task)) : [];
  return stream.overview.flatMap((status, at) =>
    status & Status.NOTICE && tasks.some((task) => stream.work[task][at] === Work.ASKED)
      ? [at]
      : [],
  );
}

/** @param {Editor} editor @param {number} position */
function onlyLinkIsOpen({ stream, view }, position) {
  const onLinks = (/** @type {string} */ task) =>
    task === LINKS || stream.schemes.get(task)?.unit === "link";
  return view.work.every((task) => onLinks(task) || stream.work[task][position] !== Work.ASKED);
}

/** Goes to the first message that these tasks leave open. @param {Editor} editor @param {string[]} work */
async function resume(editor, work) {
  editor.view.choose({ hideNotices: false });
  await workOn(editor, work);
  return editor.goToOpen();
}

/** @param {Editor} editor @param {number[]} positions @returns {Promise<void>} */
async function startAll(editor, positions) {
  for (const position of positions) {
    await editor.stream.load(position);
    editor.edits.decide({ parents: [] }, position);
  }
  return showEnding(editor);
}
