// A reload, or a long sleep, starts a new session. This tab keeps the token that gets its belongings back.

let tell; // sends an event to Python

function watch() {
  // Streamlit does not rerun on reconnecting, so the page would belong to a session that may be gone.
  const app = document.querySelector(".stApp");
  const observer = new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && tell("reconnected", true));
  observer.observe(app, { attributeFilter: ["data-test-connection-state"] });

  // Files that are still on their way are lost with their page.
  const uploading = () => document.querySelector("[data-testid=stFileChipIconSpinner]");
  addEventListener("beforeunload", (event) => uploading() && event.preventDefault());
  setInterval(() => app.toggleAttribute("data-uploading", Boolean(uploading())), 100);
  // By the time that Back is announced the page has gone, but not yet that attribute.
  addEventListener("popstate", () => "uploading" in app.dataset && setTimeout(() => tell("cut_off", true), 1000));
}

export default function ({ data: { token, asking }, setStateValue, setTriggerValue }) {
  if (!tell) watch();
  tell = setTriggerValue;
  try {
    const kept = sessionStorage.getItem("gdlab");
    if (asking && kept) setStateValue("token", kept);
    else if (token) sessionStorage.setItem("gdlab", token);
    else sessionStorage.removeItem("gdlab");
  } catch {} // a browser that blocks storage still gets the page
}
