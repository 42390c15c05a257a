// `mount` is called at the start, and again whenever Python sends new data.

// To that many digits, but never within the whole part of an ordinary number. sheet.py counts on this.
function written(value, digits, bracketed) {
  if (value === undefined) return "…";
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "undefined" : "too large";
  if (!digits) return value.toLocaleString("en");
  const size = Math.abs(value);
  const short = size < 1e7 && size >= 10 ** digits ? Math.round(size) : Number(size.toPrecision(digits));
  const text = short && (short < 1e-4 || short >= 1e7) ? short.toExponential().replace("+", "") : String(short);
  return value < 0 ? (bracketed ? `(−${text})` : `−${text}`) : text;
}

function fill(root) {
  const frame = document.body.value ?? {};
  const number = (name) => root.player.own[name]?.(frame.index) ?? frame[name];
  for (const state of ["ended", "newton", "dragging"]) root.toggleAttribute(`data-${state}`, Boolean(frame[state]));
  for (const { slot, name, digits, noun, bracketed } of root.player.slots) {
    const text = written(number(name), isNaN(digits) ? (number(digits) ?? 4) : Number(digits), bracketed);
    let shown = noun ? `${text} ${noun}${text === "1" ? "" : "s"}` : text;
    if (frame.dragging && name === "loss") shown = `≈ ${written(frame.loss, 2)}`; // from a coarse grid
    if (!slot.firstChild) slot.append(shown);
    else if (slot.firstChild.data !== shown) slot.firstChild.data = shown; // a new node would have styles worked out again
  }
}

function mount({ parentElement, data: sent, setTriggerValue }) {
  const data = unpack(sent); // a player, or only a readout
  const root = parentElement.querySelector(".root");
  if (!root.player) {
    root.player = { stop: new AbortController() };
    const { signal } = root.player.stop;
    document.body.addEventListener("gd-frame", () => fill(root), { signal });
    if (data.scene) {
      root.innerHTML = data.controls + "<div></div>";
      root.player.clock = new Clock(root);
      followPointer(root.player, signal);
      followTurning(signal);
      followKeys(root.player.clock, signal);
    } else root.innerHTML = "<div></div>";
  }

  const { player } = root;
  player.own = data.scene ? {} : data.frames;
  root.lastElementChild.innerHTML = data.html;
  player.slots = [...root.querySelectorAll(".value")].map((slot) => ({ slot, ...slot.dataset, bracketed: slot.matches(".bracketed") }));
  if (data.scene) {
    Object.assign(player, { draggable: data.draggable, lossGrid: data.lossGrid });
    player.drop = (point) => setTriggerValue("dropped", point);
    player.clock.onEnd = () => {
      if (data.tellsEnd) setTriggerValue("ended", true);
      data.tellsEnd = false;
    };
    announce(document.head, "gd-scene", { ...data.scene, ...data.marks });
    if (player.clock.id !== data.id) player.clock.load(data);
    else if (data.drops !== player.drops) player.clock.jump(0); // the ball was put back where it had started
    player.drops = data.drops;
    if (data.skips) player.clock.jump(player.clock.last);
  }
  fill(root);

  return () => {
    player.stop.abort();
    player.clock?.pause();
    root.player = null;
  };
}
