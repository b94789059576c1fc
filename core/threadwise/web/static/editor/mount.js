// The entry point. Streamlit calls it again on every change of data or theme.

/** @import { Host } from "./editor.js" */
/** @import { Opening, Setup } from "./types.js" */
import { get, LONG_PATIENCE_MS } from "./api.js";
import { supported, TOO_OLD } from "./banner.js";
import { h } from "./dom.js";
import { outboxOf } from "./outbox.js";

const SHEETS = ["frame", "toolbar", "transcript", "text", "chat", "dock", "dialogs"];
const MARGIN = 12;

const styled = Promise.all(
  SHEETS.map((name) => {
    const href = new URL(`${name}.css`, import.meta.url).href;
    return new Promise((onload) =>
      document.head.append(h("link", { rel: "stylesheet", href, onload })),
    );
  }),
);

/** @type {{parent: HTMLElement, setup: string, close: () => void} | undefined} */
let mounted;

/**
 * @param {{parentElement: HTMLElement, data: Setup, setTriggerValue: (name: string, value: string) => void}} component
 */
export function show({ parentElement: parent, data, setTriggerValue }) {
  const setup = JSON.stringify({ ...data, serial: null }); // A restarted server counts anew.
  /** @param {Setup} shown */
  const start = (shown) => {
    mounted?.close();
    const controller = new AbortController();
    const root = h("div", { class: "editor", "data-stream": data.stream });
    const close = () => {
      controller.abort();
      root.remove();
    };
    mounted = { parent, setup, close };
    parent.append(root);
    const host = {
      root,
      outbox: outboxOf(data.identity),
      signal: controller.signal,
      open: (/** @type {string} */ stream) => setTriggerValue("open", stream),
      reopen: () => start({ ...data, message: root.dataset.message ?? null, start: null }),
    };
    open(shown, host).catch((error) =>
      root.replaceChildren(
        h("p", { class: "failure", role: "alert" }, `This stream did not open. ${error.message}`),
      ),
    );
  };
  if (mounted?.parent !== parent || mounted.setup !== setup) start(data);
}

/** Streamlit also cleans up after a call that a newer one has overtaken. @param {{parentElement: HTMLElement}} component */
export function leave({ parentElement: parent }) {
  if (mounted?.parent !== parent || parent.isConnected) return;
  mounted.close();
  mounted = undefined;
}

/** @param {Setup} setup @param {Host} host */
async function open(setup, host) {
  if (!supported) throw new Error(TOO_OLD);
  // What an earlier visit left unsent goes first, so that the stream arrives with it.
  await host.outbox.flush();
  const { stream, task, message } = setup;
  /** @type {Promise<Opening>} */
  const asked = get("opening", { stream, task, message: message ?? "" }, LONG_PATIENCE_MS);
  // The rest of the code loads while the server reads the stream.
  const [opening, { Editor }] = await Promise.all([asked, import("./editor.js"), styled]);
  if (host.signal.aborted) return;
  fillWindow(host.root, host.signal);
  await new Editor(setup, opening, host).start(opening);
}

/** @param {HTMLElement} root @param {AbortSignal} signal */
function fillWindow(root, signal) {
  const fit = () => {
    const top = root.getBoundingClientRect().top + (root.closest("section")?.scrollTop ?? 0);
    root.style.height = `calc(100dvh - ${Math.round(top) + MARGIN}px)`;
  };
  const observer = new ResizeObserver(() => requestAnimationFrame(fit));
  observer.observe(root.closest(".stMainBlockContainer") ?? document.body);
  signal.addEventListener("abort", () => observer.disconnect());
  fit();
}
