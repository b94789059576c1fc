// The end of a stream, which leads back to what is left and on to the next.

/** @import { Editor } from "./editor.js" */
import { showDialog } from "./dialogs.js";
import { h } from "./dom.js";

/** @param {Editor} editor */
export async function showEnding(editor) {
  const { task, view, stream, outbox } = editor;
  if (view.alone) {
    view.alone = null;
    return editor.notices.tell("That was the end of the conversation.");
  }
  editor.draw();
  await outbox.flush();
  /** @type {{next: {id: string, title: string} | null}} */
  const { next } = await stream.ask("following", {});
  if (editor.root.querySelector("dialog[open]")) return;
  const { done, total } = task.progress();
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
    next && button(`Open ${next.title}`, () => editor.open(next.id)),
    button("Stay here", () => {}),
  ].filter((each) => !!each);
  buttons[0].autofocus = true;
  const summary = `${done.toLocaleString()} of ${total.toLocaleString()} ${task.unit}.`;
  const dialog = showDialog(
    editor,
    done < total ? "End of the stream" : "Stream complete",
    h("p", {}, next ? summary : `${summary} No other stream is waiting.`),
    h("p", { class: "buttons" }, ...buttons),
  );
}
