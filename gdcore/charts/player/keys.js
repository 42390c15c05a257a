// The keyboard, and a presenter's clicker, drive the player from anywhere on the page.

const STEPS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
const FIELDS = "input, textarea, select, [contenteditable], [role=slider], [role=listbox], [role=radio], [role=tab]";
const isInField = (event) => event.composedPath()[0].closest?.(`:is(${FIELDS}):not(#step)`);

function followKeys(clock, signal) {
  for (const action of ["pointerdown", "keydown", "popstate"])
    addEventListener(action, () => (clock.wasPlayLast = false), { signal, capture: true });
  let tabbed = false; // Space belongs to a button that was reached by keyboard, but not to one that was just clicked
  document.addEventListener("pointerdown", () => (tabbed = false), { signal, capture: true });
  document.addEventListener("keydown", (event) => {
    tabbed ||= event.key === "Tab";
    const [target] = event.composedPath();
    const isSpace = event.key === " ";
    if (!(isSpace || event.key in STEPS) || event.shiftKey || event.ctrlKey || event.metaKey || event.altKey) return;
    if (isInField(event)) return;
    if (isSpace && tabbed && target.closest("button, a, summary")) return;
    event.preventDefault();
    event.stopPropagation();
    if (isSpace && target.matches("button, summary")) target.blur();
    if (isSpace) clock.toggle();
    else clock.jump(clock.index + STEPS[event.key]);
  }, { signal, capture: true });
}
