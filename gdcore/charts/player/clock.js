// The clock: decides which frame is shown, and announces it to the charts and readouts.

const ARRAYS = {
  float64: Float64Array, float32: Float32Array, uint32: Uint32Array, uint16: Uint16Array, uint8: Uint8Array,
  int16: Int16Array, int8: Int8Array,
};

// A function from a row number to that row. Past its end it gives the last.
function rowsOf(values, width) {
  const count = values.length / (width ?? 1);
  const row = (k) => (width ? Array.from(values.subarray(k * width, (k + 1) * width)) : values[k]);
  return Object.assign((k) => row(Math.min(k, count - 1)), { count });
}

// The bytes are JSON, a zero, then the arrays.
function unpack(bytes) {
  let at = bytes.indexOf(0);
  const [options, header] = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at++)));
  const columns = {};
  for (const [name, type, size, width] of header.arrays) {
    const values = new ARRAYS[type](bytes.slice(at, (at += size)).buffer);
    if (name.startsWith("scene ")) header.scene[name.slice(6)] = Array.from(values);
    else columns[name] = rowsOf(values, width);
  }
  for (const [name, other] of Object.entries(header.ahead ?? {})) columns[name] = (row) => columns[other](row + 1);
  const { lossGrid, ...frames } = columns;
  return { ...options, ...header, frames, lossGrid };
}

// A chart's parameter is bound to an element's `value`, and reads it again on this event.
function announce(element, event, value) {
  element.value = value;
  element.dispatchEvent(new Event(event));
}

class Clock {
  constructor(root) {
    const [play, back, forward, epoch, speed, step] = ["play", "back", "forward", "epoch", "speed", "step"].map((id) =>
      root.querySelector(`#${id}`),
    );
    Object.assign(this, { controls: play.parentElement, button: play, back, forward, epoch, speed, scrubber: step });
    play.onclick = () => this.toggle();
    back.onclick = () => this.jump(this.index - 1);
    forward.onclick = () => this.jump(this.index + 1);
    epoch.onclick = () => this.jump(this.nextEpoch());
    step.oninput = () => this.jump(Number(step.value));
    speed.onchange = () => (this.chosenSpeed = speed.value);
  }

  load(animation) {
    this.id = animation.id;
    this.last = this.scrubber.max = animation.count - 1;
    this.columns = animation.frames;
    const unit = this.columns.taken(this.last) > this.last ? "frame" : "step"; // a long run skips steps
    this.speed.replaceChildren(...animation.speeds.map((speed) => new Option(`${speed} ${unit}${speed > 1 ? "s" : ""}/s`, speed)));
    this.speed.value = this.chosenSpeed ?? animation.speed;
    this.controls.hidden = !this.last;
    this.epoch.hidden = Boolean(animation.scene.has_no_rows ?? animation.scene.parts?.[0].has_no_rows);
    this.jump(0);
    // If nothing was touched since Play, this run comes of an earlier change, such as typing that the press ended.
    if (animation.autoplay || this.wasPlayLast) this.play();
    this.wasPlayLast = false;
    if (animation.autoplay && innerWidth < 640) setTimeout(() => this.controls.scrollIntoView({ behavior: "smooth" }), 300);
  }

  show(index) {
    this.index = this.scrubber.value = Math.max(0, Math.min(this.last, index));
    const frame = { index: this.index, ended: this.index === this.last };
    for (const name in this.columns) {
      frame[name] = this.columns[name](this.index);
      if (name[1] === ".") (frame[name[0]] ??= {})[name.slice(2)] = frame[name]; // of one of several runs
    }
    this.scrubber.setAttribute("aria-valuetext", `${frame.taken} of ${this.columns.taken(this.last)}`);
    this.label(this.back, -1, "−", "back");
    this.label(this.forward, 1, "+", "forward");
    announce(document.body, "gd-frame", frame);
    if (frame.ended) this.onEnd?.();
  }

  // A button says how many steps it goes.
  label(button, frames, sign, way) {
    const steps = Math.round(Math.abs(this.columns.taken(this.index + frames) - this.columns.taken(this.index))) || 1;
    if (button.firstChild.data === sign + steps) return;
    button.firstChild.data = sign + steps;
    button.title = button.ariaLabel = `${steps > 1 ? `${steps} steps` : "One step"} ${way}`;
  }

  jump(index) {
    this.pause();
    this.show(index);
  }

  nextEpoch() {
    let index = this.index;
    while (index < this.last && this.columns.epoch(index) === this.columns.epoch(this.index)) index++;
    return index;
  }

  toggle() {
    this.wasPlayLast = !this.request;
    if (this.request) this.pause();
    else this.play();
  }

  play() {
    let position = this.index === this.last ? 0 : this.index;
    let before;
    const tick = (now) => {
      position += (Math.min(now - (before ?? now), 250) / 1000) * this.speed.value;
      before = now;
      if (Math.round(position) !== this.index) this.show(Math.round(position));
      if (this.index === this.last) this.pause();
      else this.request = requestAnimationFrame(tick);
    };
    this.button.textContent = "Pause";
    this.request = requestAnimationFrame(tick);
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.request = null;
    this.button.textContent = "Play";
  }
}
