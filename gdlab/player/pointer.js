// The pointer: drags the ball over the surface's picture, and tells the server only on release.

function followPointer(player, signal) {
  let box = null; // the picture's place on the screen, during a drag

  const picture = (event) => event.target.closest?.(".st-key-chart-surface")?.querySelector("svg image");
  const clamp = (share) => Math.max(0, Math.min(1, share));
  const domains = () => [document.head.value.domain0, document.head.value.domain1];

  function isOnBall(event, { left, bottom, width, height }) {
    const { p0, p1 } = document.body.value;
    const [across, up] = domains().map(([low, high], axis) => ([p0, p1][axis] - low) / (high - low));
    return Math.hypot(left + across * width - event.clientX, bottom - up * height - event.clientY) < 36;
  }

  function move(event) {
    const shares = [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height].map(clamp);
    const [p0, p1] = domains().map(([low, high], axis) => {
      const digits = 3 + Math.floor(Math.log10(Math.max(1, Math.abs(high) / (high - low))));
      return Number((low + shares[axis] * (high - low)).toPrecision(Math.min(digits, 17)));
    });
    const [column, row] = shares.map((share) => Math.round(share * (player.lossGrid(0).length - 1)));
    const rows = player.clock.columns.rows(0);
    announce(document.body, "gd-frame", { p0, p1, rows, loss: player.lossGrid(row)[column], dragging: true });
    return [p0, p1];
  }

  const on = (type, handle) => document.addEventListener(type, handle, { signal, passive: false });
  on("pointerdown", (event) => {
    const area = player.draggable && event.button === 0 && picture(event)?.getBoundingClientRect();
    if (!area || !event.target.closest("svg.marks")) return;
    const { clientX: x, clientY: y } = event;
    const inside = x >= area.left && x <= area.right && y >= area.top && y <= area.bottom;
    // A finger must take the ball itself; elsewhere it scrolls the page.
    if (!isOnBall(event, area) && (event.pointerType === "touch" || !inside)) return;
    event.preventDefault();
    player.clock.pause();
    box = area;
    move(event);
  });
  on("touchstart", (event) => box && event.preventDefault());
  on("pointermove", (event) => box && move(event));
  on("pointerup", (event) => {
    if (box) player.drop(move(event));
    box = null;
  });
  on("pointercancel", () => {
    if (box) player.clock.jump(0);
    box = null;
  });
}
