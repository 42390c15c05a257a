// A reload, or a long sleep, starts a new session. This tab keeps what gets its belongings and progress back.

let tell; // sends an event to Python
let isOpening; // the rest of the page waits for its first charts: see opening.py

function watch() {
  // Streamlit does not rerun on reconnecting, so the page would belong to a session that may be gone.
  const app = document.querySelector(".stApp");
  const observer = new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && tell("reconnected", true));
  observer.observe(app, { attributeFilter: ["data-test-connection-state"] });

  // A page fills its settings into the address it was opened at. That is no new place for Back to return to.
  const { pushState } = history;
  let isLeaving = false; // nor are the addresses that Python passes through on its way to another page, from an empty one
  for (const action of ["pointerdown", "keydown", "popstate"]) addEventListener(action, () => (isLeaving = false), true);
  history.pushState = function (state, unused, url) {
    const [now, next] = [location, new URL(url, location)].map((place) => new URL(place));
    const isPresenting = now.search && next.searchParams.has("present") && !now.searchParams.has("present");
    const isFilledIn = now.pathname === next.pathname && next.searchParams.size > now.searchParams.size && !isPresenting;
    const isLeft = isLeaving && now.pathname !== next.pathname;
    isLeaving = now.pathname === next.pathname && (isLeaving || !next.search);
    (isFilledIn || isLeft ? history.replaceState : pushState).call(history, state, unused, url);
  };

  // Files that are still on their way are lost with their page.
  const uploading = () => document.querySelector("[data-testid=stFileChipIconSpinner]");
  addEventListener("beforeunload", (event) => uploading() && event.preventDefault());
  setInterval(() => app.toggleAttribute("data-uploading", Boolean(uploading())), 100);
  // By the time that Back is announced the page has gone, but not yet that attribute.
  addEventListener("popstate", () => "uploading" in app.dataset && setTimeout(() => tell("cut_off", true), 1000));
}

function awaitCharts() {
  const charts = [...document.querySelectorAll(".stVegaLiteChart")];
  const areDrawn = document.body.value && charts.length && charts.every((chart) => chart.querySelector("svg.marks"));
  if (isOpening) requestAnimationFrame(areDrawn ? () => tell("painted", true) : awaitCharts);
}

export default function ({ data: { kept, asking, opening }, setStateValue, setTriggerValue }) {
  if (!tell) watch();
  [tell, isOpening] = [setTriggerValue, opening];
  awaitCharts();
  try {
    const earlier = sessionStorage.getItem("gdlab");
    if (asking && earlier) setStateValue("earlier", earlier);
    else if (kept) sessionStorage.setItem("gdlab", kept);
    else sessionStorage.removeItem("gdlab");
  } catch {} // a browser that blocks storage still gets the page
}
