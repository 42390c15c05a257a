// The pointer: drags the ball over the surface's picture, or its close-up, and tells the server only on release.

function followPointer(player, signal) {
  let drag = null;

  const scene = () => document.head.value;
  const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
  const holds = (box, { clientX: x, clientY: y }) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
  const shares = (point, ends) => ends.map(([low, high], axis) => (point[axis] - low) / (high - low));

  // A picture's place on the screen, the parameters at its edges, and the part of it that the chart shows.
  function areaUnder(event) {
    const svg = event.target.closest?.("[class*=chart-][class*=surface] svg.marks");
    const parts = svg ? [".role-frame > g > .background", "image"].flatMap((part) => [...svg.querySelectorAll(part)]) : [];
    const [frame, picture, lens] = parts.map((part) => part.getBoundingClientRect());
    if (lens && holds(lens, event)) return { name: "lens", box: lens, frame: lens, ends: [scene().lens0, scene().lens1] };
    return picture && { name: "surface", box: picture, frame, ends: [scene().cover0, scene().cover1] };
  }

  function isOnBall(event, { box, ends }) {
    const { p0, p1 } = document.body.value;
    const [across, up] = shares([[p0].flat()[0], [p1].flat()[0]], ends); // a race has a ball for each run
    return Math.hypot(box.left + across * box.width - event.clientX, box.bottom - up * box.height - event.clientY) < 36;
  }

  function move(event) {
    const { box, frame, ends } = drag;
    const [x, y] = [clamp(event.clientX, frame.left, frame.right), clamp(event.clientY, frame.top, frame.bottom)];
    const along = [(x - box.left) / box.width, (box.bottom - y) / box.height];
    drag.point = ends.map(([low, high], axis) => {
      const digits = 3 + Math.floor(Math.log10(Math.max(1, Math.abs(high) / (high - low))));
      return Number((low + along[axis] * (high - low)).toPrecision(Math.min(digits, 17)));
    });
    const { lossGrid, clock } = player;
    const [across, up] = shares(drag.point, [scene().cover0, scene().cover1]).map((share) => clamp(share, 0, 1));
    const row = lossGrid(Math.round(up * (lossGrid.count - 1)));
    const loss = row[Math.round(across * (row.length - 1))];
    if (lossGrid.count === 1) drag.point[1] = loss; // one parameter: the ball stays on its curve
    const [p0, p1] = drag.point.map((value) => scene().racers?.map(() => value) ?? value);
    announce(document.body, "gd-frame", { p0, p1, rows: clock.columns.rows?.(0), loss, dragging: drag.name });
  }

  const on = (type, handle) => document.addEventListener(type, handle, { signal, passive: false });
  on("pointerdown", (event) => {
    const area = player.draggable && event.button === 0 && areaUnder(event);
    if (!area) return;
    const isHeld = isOnBall(event, area);
    // A finger must take the ball itself; elsewhere it scrolls the page.
    if (!isHeld && (event.pointerType === "touch" || !holds(area.frame, event))) return;
    event.preventDefault();
    player.clock.pause();
    drag = { ...area, x: event.clientX, y: event.clientY };
    if (!isHeld) move(event);
  });
  on("touchstart", (event) => drag && event.preventDefault());
  on("pointermove", (event) => {
    if (drag && (drag.point || Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > 3)) move(event);
  });
  for (const type of ["pointerup", "pointercancel"])
    on(type, () => {
      if (drag?.point && type === "pointerup") player.drop(drag.point);
      else if (drag) player.clock.jump(0);
      drag = null;
    });
}
