// Shows tables that the server rendered and escaped, and tells it which figure was clicked.

/**
 * @param {{
 *   data: string,
 *   parentElement: HTMLElement,
 *   setTriggerValue: (name: string, value: unknown) => void,
 * }} component
 */
export default function ({ data, parentElement, setTriggerValue }) {
  const tables = /** @type {HTMLElement} */ (parentElement.querySelector(".agreement"));
  const buttons = () => [...tables.querySelectorAll("button")];
  const focused = buttons().findIndex((button) => button.matches(":focus"));
  tables.innerHTML = data;
  buttons()[focused]?.focus({ preventScroll: true });
  for (const button of buttons()) {
    button.onclick = () => setTriggerValue("pick", button.dataset.pick);
  }
}
