// Turning a surface in three dimensions: by dragging it, or with Shift and the arrows.

const TURNS = { ArrowLeft: [-10, 0], ArrowRight: [10, 0], ArrowUp: [0, -10], ArrowDown: [0, 10] };

function followTurning(signal) {
  const solid = "[class*=chart-][class*=solid] svg.marks";
  let held = null;

  // Vega keeps every shape that it has drawn, so the angles come in steps.
  function turn([around, tilt], [right, down]) {
    const stepped = (angle) => Math.round(angle / 5) * 5;
    const angles = [stepped(around + right) % 360, stepped(Math.max(10, Math.min(90, tilt + down)))];
    if (String(angles) !== String(now())) announce(document.documentElement, "gd-turn", angles);
  }

  const now = () => document.documentElement.value ?? document.head.value.usual_turn;
  const on = (type, handle) => document.addEventListener(type, handle, { signal });
  on("pointerdown", (event) => {
    if (!event.target.closest?.(solid)) return;
    event.preventDefault();
    held = { x: event.clientX, y: event.clientY, angles: now() };
  });
  on("pointermove", (event) => held && turn(held.angles, [(event.clientX - held.x) / 2, (event.clientY - held.y) / 3]));
  for (const type of ["pointerup", "pointercancel"]) on(type, () => (held = null));
  on("keydown", (event) => {
    if (!event.shiftKey || !(event.key in TURNS) || isInField(event) || !document.querySelector(solid)) return;
    event.preventDefault();
    turn(now(), TURNS[event.key]);
  });
}
