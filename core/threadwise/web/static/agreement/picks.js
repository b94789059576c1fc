// Tells the server which figure was clicked in the page's tables.

/** @param {{ setTriggerValue: (name: string, value: unknown) => void }} component */
export default function ({ setTriggerValue }) {
  /** @param {MouseEvent} event */
  const tell = ({ target }) => {
    const button = target instanceof Element && target.closest(".agreement [data-pick]");
    if (button) setTriggerValue("pick", button.getAttribute("data-pick"));
  };
  document.addEventListener("click", tell);
  return () => document.removeEventListener("click", tell);
}
