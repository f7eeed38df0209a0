// Tells the page which count or name was clicked. Its HTML can carry no script of its own.
export default function ({ setTriggerValue }) {
  const pass = (event) => {
    const button = event.target.closest?.("button[data-complaints]");
    if (button) setTriggerValue("asked", JSON.parse(button.dataset.complaints));
  };
  document.addEventListener("click", pass);
  document.body.classList.add("rc-listening");
  return () => {
    document.removeEventListener("click", pass);
    document.body.classList.remove("rc-listening");
  };
}
