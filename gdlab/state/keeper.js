// A reload, or a long sleep, starts a new session. This tab keeps the token that gets its belongings back.

export default function ({ parentElement, data: { token, asking }, setStateValue, setTriggerValue }) {
  try {
    const kept = sessionStorage.getItem("gdlab");
    if (asking && kept) setStateValue("token", kept);
    else if (token) sessionStorage.setItem("gdlab", token);
    else sessionStorage.removeItem("gdlab");
  } catch {} // a browser that blocks storage still gets the page

  // Streamlit does not rerun on reconnecting, so the page would belong to a session that may be gone.
  const app = document.querySelector(".stApp");
  parentElement.watcher?.disconnect();
  parentElement.watcher = new MutationObserver(() => {
    if (app.dataset.testConnectionState === "CONNECTED") setTriggerValue("reconnected", true);
  });
  parentElement.watcher.observe(app, { attributeFilter: ["data-test-connection-state"] });

  // Files that are still on their way are lost with their page.
  const isUploading = () => Boolean(document.querySelector("[data-testid=stFileChipIconSpinner]"));
  window.onbeforeunload = (event) => (isUploading() ? event.preventDefault() : undefined);
  window.onpopstate = () => isUploading() && setTimeout(() => setTriggerValue("cut_off", true), 1000); // on the new page
  return () => parentElement.watcher.disconnect();
}
