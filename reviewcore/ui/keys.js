// Streamlit fires a button's shortcut on every keydown. A decision needs a deliberate one.
if (!window.reviewcoreKeys) {
  window.reviewcoreKeys = true;
  const DOUBLE_PRESS_MS = 250;
  const bar = ".st-key-queue-keys";
  let last = { key: null, at: 0 };

  addEventListener("keydown", (event) => {
    if (!document.querySelector(bar)) return;
    const field = event.target.closest?.("input, textarea");
    if (field) {
      // Leaving the field hands the keyboard back to the decisions.
      const leaves = event.key === "Enter" || event.key === "Escape";
      if (leaves && field.closest(`${bar}, .st-key-queue-words`)) setTimeout(() => field.blur());
      return;
    }
    const key = event.key.toLowerCase();
    if (!/^[kxesu]$/.test(key) || event.ctrlKey || event.metaKey || event.altKey) return;
    const doubled = key === last.key && event.timeStamp - last.at < DOUBLE_PRESS_MS;
    const covered = document.querySelector('[data-testid="stPopoverBody"]');
    last = { key, at: event.timeStamp };
    if (event.repeat || doubled || covered) event.stopImmediatePropagation();
  }, true);

  addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest?.(`${bar} .stButton`)) {
      event.stopImmediatePropagation();
    }
    const field = document.activeElement;
    if (event.target.closest?.('[role="option"]') && field.closest(bar)) {
      setTimeout(() => field.blur());
    }
  }, true);
}
