// Tells the server which figure was clicked in the page's tables.

/** @param {{ setStateValue: (name: string, value: unknown) => void }} component */
export default function ({ setStateValue }) {
  /** @param {MouseEvent} event */
  const tell = ({ target }) => {
    const button = target instanceof Element && target.closest(".agreement [data-pick]");
    if (button) setStateValue("pick", button.getAttribute("data-pick"));
  };
  document.addEventListener("click", tell);
  document.body.classList.add("takes-picks");
  return () => {
    document.removeEventListener("click", tell);
    document.body.classList.remove("takes-picks");
  };
}
