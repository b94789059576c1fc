// The end of a stream, which leads back to what is left and on to the next.

/** @import { Editor } from "./editor.js" */
import { showDialog } from "./dialogs.js";
import { h } from "./dom.js";
import { Status } from "./stream.js";

/** @param {Editor} editor */
export async function showEnding(editor) {
  const { task, view, stream, outbox } = editor;
  if (view.alone) {
    view.alone = null;
    return editor.notices.tell("That was the end of the conversation.");
  }
  editor.draw();
  await outbox.flush();
  /** @type {{next: {id: string, title: string} | null, queued: boolean}} */
  const { next, queued } = await stream.ask("following", {});
  if (editor.root.querySelector("dialog[open]")) return;
  const { done, total } = task.progress();
  const notices = queued ? skippedNotices(editor) : [];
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
    notices.length > 0 && button("Mark the notices as starts", () => startAll(editor, notices)),
    next && button(`Open ${next.title}`, () => editor.open(next.id)),
    button("Stay here", () => {}),
  ].filter((each) => !!each);
  buttons[0].autofocus = true;
  const summary = `${done.toLocaleString()} of ${total.toLocaleString()} ${task.unit}.`;
  const dialog = showDialog(
    editor,
    done < total || notices.length ? "End of the stream" : "Stream complete",
    h("p", {}, next ? summary : `${summary} No other stream is waiting.`),
    ...(notices.length
      ? [h("p", {}, `Skipped notices still in your queue: ${notices.length.toLocaleString()}.`)]
      : []),
    h("p", { class: "buttons" }, ...buttons),
  );
}

/** Assigned notices that the view passes over. They would keep the queue open. @param {Editor} editor */
function skippedNotices({ stream, view }) {
  const open = Status.ASSIGNED | Status.NOTICE;
  return stream.overview.flatMap((status, at) =>
    (status & (open | Status.LINKED)) === open && !view.counts(at) ? [at] : [],
  );
}

/** @param {Editor} editor @param {number[]} positions @returns {Promise<void>} */
async function startAll(editor, positions) {
  for (const position of positions) {
    await editor.stream.load(position);
    await editor.edits.make([{ position, item: "parents", before: null, after: [] }]);
  }
  return showEnding(editor);
}
