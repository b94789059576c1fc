// On every page: sends waiting edits, and tells quietly of an outage or a browser that is too old.

import { counted, h } from "./dom.js";
import { outboxOf } from "./outbox.js";

/** Each of these came with the last of the features that the pages need, in one of the browsers. */
export const supported = "groupBy" in Map && "Segmenter" in Intl && "canParse" in URL;
export const TOO_OLD =
  "This browser is too old for Threadwise, which needs Chrome or Edge 120, Firefox 125 or Safari 17.4.";

const element = h("div", { class: "banner", role: "status" });
document.head.append(
  h("link", { rel: "stylesheet", href: new URL("banner.css", import.meta.url).href }),
);
let watching = new AbortController();

/** @param {{parentElement: HTMLElement, data: {identity: string}}} component */
export function show({ parentElement, data }) {
  watching.abort();
  watching = new AbortController();
  const outbox = outboxOf(data.identity);
  outbox.listen({ onChange: () => draw(outbox) }, watching.signal);
  const dialogs = new MutationObserver(() => closeConnectionError() && outbox.flush(true));
  dialogs.observe(document.body, { childList: true });
  watching.signal.addEventListener("abort", () => dialogs.disconnect());
  parentElement.append(element);
  draw(outbox);
  outbox.flush();
}

/** The banner is on every page, so it outlasts each. */
export function leave() {}

/** Streamlit's box would take the focus from whoever is typing. Says whether there was one. */
function closeConnectionError() {
  const dialog = document.querySelector("[data-testid=stDialog]");
  if (!dialog?.textContent?.includes("Connection error")) return false;
  dialog.querySelector("button")?.click();
  return true;
}

/** @param {ReturnType<typeof outboxOf>} outbox */
function draw(outbox) {
  const { trouble, pending, durable, untold } = outbox;
  const where = durable ? "kept in this browser" : "held only in this tab: keep it open";
  const waiting = pending.length
    ? ` Waiting to be sent: ${counted(pending.length, "edit")}, ${where}.`
    : "";
  const [{ edit, reason } = {}] = untold;
  const others =
    untold.length > 1
      ? ` Also not applied in full: ${counted(untold.length - 1, "other edit")}.`
      : "";
  const lines = [
    !supported && TOO_OLD,
    trouble && trouble + waiting,
    edit && `Your edit to message ${edit.changes[0].message} of ${edit.stream} ${reason}${others}`,
  ].filter((line) => !!line);
  if (element.dataset.text === lines.join()) return;
  element.dataset.text = lines.join();
  element.replaceChildren(...lines.map((line) => h("p", {}, line)));
  if (edit) element.append(h("button", { onclick: () => outbox.dismiss() }, "Dismiss"));
}
