// Streamlit calls this on mounting, and again whenever Python sends new data.

function written(value, digits, bracketed) {
  if (value === undefined) return "…";
  if (!digits) return value.toLocaleString("en");
  const short = Number(Math.abs(value).toPrecision(digits));
  const text = short && (short < 1e-4 || short >= 1e7) ? short.toExponential() : String(short);
  return value < 0 ? (bracketed ? `(−${text})` : `−${text}`) : text;
}

function fill(root) {
  const frame = document.body.value ?? {};
  root.toggleAttribute("data-ended", Boolean(frame.ended));
  root.toggleAttribute("data-newton", Boolean(frame.newton));
  root.toggleAttribute("data-dragging", Boolean(frame.dragging));
  for (const slot of root.querySelectorAll(".value")) {
    const { name, digits } = slot.dataset;
    const text = written(frame[name], Number(digits), slot.parentElement.classList.contains("operand"));
    const rough = frame.dragging && name === "loss"; // looked up in a coarse grid
    const shown = rough ? `≈ ${written(frame.loss, 2)}` : text;
    if (!slot.firstChild) slot.append(shown);
    else if (slot.firstChild.data !== shown) slot.firstChild.data = shown; // a new node would have styles worked out again
  }
}

export default function ({ parentElement, data: sent, setTriggerValue }) {
  const data = sent instanceof Uint8Array ? unpack(sent) : sent; // a player, or only a readout
  const root = parentElement.querySelector(".root");
  if (!root.player) {
    root.player = { stop: new AbortController() };
    const { signal } = root.player.stop;
    document.body.addEventListener("gd-frame", () => fill(root), { signal });
    if (data.animation) {
      root.innerHTML = data.controls + "<div></div>";
      root.player.clock = new Clock(root);
      followPointer(root.player, signal);
    } else root.innerHTML = "<div></div>";
  }

  const { player } = root;
  root.lastElementChild.innerHTML = data.html;
  if (data.animation) {
    Object.assign(player, { draggable: data.draggable, lossGrid: data.animation.lossGrid });
    player.drop = (point) => setTriggerValue("dropped", point);
    announce(document.head, "gd-scene", { ...data.animation.scene, ...data.marks });
    if (player.clock.id !== data.animation.id) player.clock.load(data.animation);
  }
  fill(root);

  return () => {
    player.stop.abort();
    player.clock?.pause();
    root.player = null;
  };
}
