// Shows the cards that the server has set out, keeps the address in step, and sends corrections.

/** @typedef {{html: string, address: string}} Shown */
/** @typedef {{field: string, value: string, post?: string, start?: number, end?: number}} Correction */

const ROOT = "/api/solutions/";

/** Corrections go one at a time, in the order in which they were made. */
let queue = Promise.resolve();
let waiting = 0;

/** @type {WeakMap<Element, Shown>} */
const shown = new WeakMap();

/** @param {{parentElement: HTMLElement, data: Shown}} component */
export function show({ parentElement: parent, data }) {
  const list = parent.querySelector(".cards") ?? newList(parent);
  const before = shown.get(list);
  shown.set(list, data);
  // Streamlit's own way of setting the address would add a history step for every keystroke.
  if (before?.address !== data.address && list.isConnected) {
    history.replaceState(before ? {} : history.state, "", location.pathname + data.address);
  }
  const correcting = before?.address === data.address && list.querySelector(".worksheet");
  if (before?.html === data.html || correcting) return;
  list.replaceChildren(parsed(data.html));
  if (!before) returnToCard(list);
  else if (before.address !== data.address) list.closest("section")?.scrollTo(0, 0);
}

/** The list's listeners go with it. */
export function leave() {}

/** @param {HTMLElement} parent */
function newList(parent) {
  const list = Object.assign(document.createElement("div"), { className: "cards" });
  list.addEventListener("click", (event) => clicked(/** @type {HTMLElement} */ (event.target)));
  list.addEventListener("change", (event) => changed(/** @type {any} */ (event.target)));
  list.addEventListener("submit", (event) => event.preventDefault());
  return parent.appendChild(list);
}

/** Only ever the server's templates, which escape all users' text. @param {string} html */
function parsed(html) {
  const template = document.createElement("template");
  // eslint-disable-next-line no-restricted-properties
  template.innerHTML = html;
  return template.content;
}

/** Back finds the card by which the list was left. @param {Element} list */
function returnToCard(list) {
  const isLeft = (/** @type {HTMLElement} */ card) => history.state?.left === nameOf(card);
  const card = [...list.querySelectorAll("article")].find(isLeft);
  if (!card) return;
  // It has no size until Streamlit has put the list on the page.
  const observer = new ResizeObserver(() => {
    if (!card.offsetHeight) return;
    observer.disconnect();
    card.scrollIntoView({ block: card.offsetHeight < innerHeight / 2 ? "center" : "start" });
  });
  observer.observe(card);
}

/** @param {HTMLElement} target */
function clicked(target) {
  const card = target.closest("article");
  if (!card) return;
  if (target.closest("a")) history.replaceState({ left: nameOf(card) }, "");
  if (!(target instanceof HTMLButtonElement)) return;
  if (target.dataset.does === "open") inTurn(card, () => open(card));
  else if (target.dataset.does === "close") inTurn(card, async () => close(card));
  else correct(card, { field: target.name, value: target.value });
}

/** @param {HTMLInputElement} input */
function changed(input) {
  const card = /** @type {HTMLElement} */ (input.closest("article"));
  const { post, start, end } = /** @type {HTMLElement} */ (input.closest(".row"))?.dataset ?? {};
  if (post === undefined) correct(card, { field: input.name, value: input.value }, input);
  else
    correct(
      card,
      { field: "part", value: input.value, post, start: Number(start), end: Number(end) },
      input,
    );
}

/** @param {HTMLElement} card */
async function open(card) {
  redraw(card, await request(`worksheet?${new URLSearchParams(placeOf(card))}`));
}

/** @param {HTMLElement} card */
function close(card) {
  const unsaved = card.querySelector(".worksheet [data-unsaved]");
  if (unsaved && !confirm("A change to this card has not been saved. Close it anyway?")) return;
  card.querySelector(".worksheet")?.remove();
  card.scrollIntoView({ block: "nearest" });
  /** @type {HTMLElement} */ (card.querySelector("[data-does=open]")).focus();
}

/** @param {HTMLElement} card @param {Correction} correction @param {HTMLInputElement} [input] */
function correct(card, correction, input) {
  say(card, "Saving…");
  input?.toggleAttribute("data-unsaved", true);
  inTurn(card, async () => {
    const seen = /** @type {HTMLElement} */ (card.querySelector(".worksheet")).dataset.state;
    const id = Math.random().toString(36).slice(2) + Date.now().toString(36);
    const body = { ...placeOf(card), request: id, correction: { ...correction, seen } };
    try {
      const answer = await request("correct", {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(body),
      });
      if (!answer.refusal) input?.removeAttribute("data-unsaved");
      if (!answer.refusal && input && "defaultValue" in input) markSaved(card, input, correction);
      redraw(card, answer);
      say(card, answer.refusal ? `Not saved. ${answer.refusal}` : "Saved.", !!answer.refusal);
    } catch (error) {
      // Typed text stays, to be sent again. A choice goes back to what is stored.
      for (const choice of card.querySelectorAll("[type=radio], option")) reset(choice);
      throw error;
    }
  });
}

/** The form may have been redrawn since `input` was changed. @param {HTMLElement} card @param {HTMLInputElement} input @param {Correction} correction */
function markSaved(card, input, correction) {
  const now = controlOf(card, input);
  if (now && now.type !== "radio") now.defaultValue = correction.value;
}

/** @param {Element} choice */
function reset(choice) {
  if (choice instanceof HTMLOptionElement) choice.selected = choice.defaultSelected;
  if (choice instanceof HTMLInputElement) choice.checked = choice.defaultChecked;
}

/** @param {HTMLElement} card @param {() => Promise<void>} step */
function inTurn(card, step) {
  waiting += 1;
  queue = queue
    .then(step)
    .catch((error) => say(card, `Not saved. ${error.message}`, true))
    .finally(() => (waiting -= 1));
}

/** Redraws a card, and keeps what is being typed, the focus, and its place on screen. @param {HTMLElement} card @param {{card: string, form: string}} answer */
function redraw(card, answer) {
  const focused = /** @type {HTMLInputElement} */ (document.activeElement);
  const hadFocus = card.contains(focused);
  const { selectionStart, selectionEnd } = focused;
  const typed = [...card.querySelectorAll(".fields :is(input, textarea)")]
    .map((field) => /** @type {HTMLInputElement} */ (field))
    .filter((field) => field.value !== field.defaultValue);
  const top = card.querySelector(".worksheet")?.getBoundingClientRect().top;

  const fresh = parsed(answer.card).children[0];
  card.className = fresh.className;
  card.replaceChildren(...fresh.children, parsed(answer.form));
  for (const field of typed) controlOf(card, field)?.replaceWith(field);

  const form = /** @type {HTMLElement} */ (card.querySelector(".worksheet"));
  if (top === undefined) return form.querySelector("input")?.focus();
  card
    .closest(".cards")
    ?.closest("section")
    ?.scrollBy(0, form.getBoundingClientRect().top - top);
  const again = hadFocus ? controlOf(card, focused) : undefined;
  again?.focus({ preventScroll: true });
  if (typeof selectionStart === "number") again?.setSelectionRange(selectionStart, selectionEnd);
}

/** Today's form's counterpart of a control. @param {HTMLElement} card @param {HTMLInputElement} old */
function controlOf(card, old) {
  const controls = /** @type {HTMLInputElement[]} */ ([...card.querySelectorAll("[name]")]);
  return controls.find((x) => x.name === old.name && (x.type !== "radio" || x.value === old.value));
}

/** @param {HTMLElement} card @param {string} text */
function say(card, text, isTrouble = false) {
  let status = card.querySelector("[role=status]");
  status ??= card.appendChild(Object.assign(document.createElement("p"), { role: "status" }));
  status.textContent = text;
  status.className = isTrouble ? "trouble" : "";
}

/** @param {HTMLElement} card */
const placeOf = ({ dataset }) => ({ stream: dataset.stream ?? "", message: dataset.message ?? "" });

/** @param {HTMLElement} card */
const nameOf = (card) => JSON.stringify(placeOf(card));

/** @param {string} route @param {RequestInit} [options] */
async function request(route, options) {
  const signal = AbortSignal.timeout(30_000);
  const response = await fetch(ROOT + route, { ...options, signal }).catch(() => null);
  if (!response || response.status >= 500) throw new Error("The server did not answer. Try again.");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

addEventListener("beforeunload", (event) => waiting && event.preventDefault());
