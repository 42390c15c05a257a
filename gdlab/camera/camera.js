// Shows the camera, and sends its frames to Python in parcels, one parcel at a time.

const BURST_MS = 150; // between recorded frames
const LIVE_MS = 100; // at least, between live ones
const RESEND_MS = 3000;
const SIDE = 320; // the shorter one, in pixels
const PROBLEMS = {
  NotAllowedError: "The camera was denied. Allow it in the browser's settings for this site, or upload pictures.",
  NotFoundError: "No camera was found. Upload pictures instead.",
  TypeError: "Browsers allow the camera only on HTTPS or localhost. Upload pictures instead.",
};

class Camera {
  frames = []; // taken, and not yet sent
  parcel = null; // sent, and not yet answered

  constructor(root, live) {
    const [video, message, button, choice] = ["video", "p", "button", "select"].map((tag) => root.querySelector(tag));
    Object.assign(this, { video, message, button, choice, live });
    button.hidden = live;
    button.onpointerdown = (event) => {
      button.setPointerCapture(event.pointerId); // the page may shift under the finger
      if (event.button === 0) this.record();
    };
    button.onkeydown = (event) => [" ", "Enter"].includes(event.key) && this.record();
    button.onpointerup = button.onpointercancel = () => this.rest();
    button.onkeyup = button.onblur = () => this.rest();
    button.oncontextmenu = () => false;
    choice.onchange = () => this.open((window.gdCamera = choice.value)); // for every camera on the page from now on
    // Streamlit would merge a click with a live frame sent in the same instant, and then not redraw the page.
    const { signal } = (this.stop = new AbortController());
    for (const type of ["click", "keydown", "change", "focusout"])
      document.addEventListener(type, () => (this.busyUntil = performance.now() + LIVE_MS), { capture: true, signal });
    this.timer = setInterval(() => this.post(), LIVE_MS);
    this.open(window.gdCamera);
  }

  async open(deviceId) {
    this.release();
    try {
      const video = deviceId ? { deviceId: { exact: deviceId } } : { facingMode: "environment" };
      const stream = await navigator.mediaDevices.getUserMedia({ video });
      this.release();
      this.video.srcObject = stream;
      if (this.stop.signal.aborted) return this.release();
      const cameras = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
      this.choice.replaceChildren(...cameras.map((one, k) => new Option(one.label || `Camera ${k + 1}`, one.deviceId)));
      this.choice.value = stream.getVideoTracks()[0].getSettings().deviceId;
      this.choice.hidden = cameras.length < 2;
      this.button.disabled = false;
    } catch (error) {
      if (deviceId) return this.open((window.gdCamera = undefined)); // it has been unplugged
      this.message.textContent = PROBLEMS[error.name] ?? "The camera did not start. Another program may be using it.";
      this.message.hidden = false;
      this.video.hidden = this.button.hidden = true;
    }
  }

  take() {
    const { videoWidth: width, videoHeight: height, readyState } = this.video;
    if (readyState < 2) return;
    const scale = Math.min(1, SIDE / Math.min(width, height));
    const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
    canvas.getContext("2d").drawImage(this.video, 0, 0, canvas.width, canvas.height);
    this.frames.push(canvas.toDataURL("image/jpeg", 0.85).split(",")[1]);
  }

  record() {
    if (this.burst) return;
    this.take();
    this.post();
    this.burst = setInterval(() => this.take(), BURST_MS);
    this.button.classList.add("recording");
  }

  rest() {
    this.burst = clearInterval(this.burst);
    this.button.classList.remove("recording");
  }

  post() {
    if (this.live && performance.now() < this.busyUntil) return;
    if (this.parcel && performance.now() - this.sentAt < RESEND_MS) return;
    if (!this.parcel && this.live && !document.hidden) this.take();
    if (!this.parcel && this.frames.length) this.parcel = { id: Math.random().toString(36), frames: this.frames.splice(0) };
    if (!this.parcel) return;
    this.sentAt = performance.now();
    this.send("parcel", this.parcel);
  }

  release() {
    this.video.srcObject?.getTracks().forEach((track) => track.stop());
  }

  close() {
    this.stop.abort();
    clearInterval(this.timer);
    this.rest();
    this.release();
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".camera");
  const camera = (root.camera ??= new Camera(root, data.live));
  camera.send = setTriggerValue;
  if (data.answered === camera.parcel?.id) camera.parcel = null;
  return () => {
    camera.close();
    root.camera = null;
  };
}
