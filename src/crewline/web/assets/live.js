// Follows the server. A browser allows six connections to it, so one tab listens and tells the others.
{
  const CUT_OFF = "This tab is cut off: crewline serve has stopped or restarted, so the page may be out of date. If it has stopped, start it again.";
  const title = document.title;
  const name = `crewline ${board.token}`;
  const tabs = new BroadcastChannel(name);
  const trouble = document.getElementById("trouble"), wayBack = document.getElementById("way-back");
  let heard = null;

  function show(state) {
    const text = state.isCutOff ? CUT_OFF : state.fault ? `The page may be out of date: ${state.fault}` : "";
    if (trouble.textContent !== text) trouble.textContent = text;
    wayBack.hidden = !state.isCutOff;
    document.title = (text ? "(cut off) " : state.waiting ? `(${state.waiting}) ` : "") + title;
    if (!text && !document.hidden) board.refresh();
  }

  function tell(state) {
    heard = state;
    tabs.postMessage(state);
    show(state);
  }

  tabs.onmessage = ({ data }) => (data === "new tab" ? heard && tabs.postMessage(heard) : show(data));
  tabs.postMessage("new tab");
  navigator.locks.request(name, () => new Promise(() => {
    const events = new EventSource(`/events?token=${board.token}`);
    let isLeaving = false, hasFault = false;
    addEventListener("beforeunload", () => { isLeaving = true; setTimeout(() => { isLeaving = false; }, 1000); });
    events.onmessage = ({ data }) => { tell(JSON.parse(data)); hasFault = Boolean(heard.fault); };
    // The server ends the stream after a fault, and so does a tab that goes to another page.
    events.onerror = () => { if (!isLeaving && !hasFault) tell({ isCutOff: true }); hasFault = false; };
  }));
  document.addEventListener("visibilitychange", () => { if (!document.hidden) board.refresh(); });

  const pasted = wayBack.querySelector("input");
  pasted.addEventListener("input", () => pasted.setCustomValidity(""));
  wayBack.addEventListener("submit", (event) => {
    event.preventDefault();
    const fresh = new URL(pasted.value), page = new URL(location.href);
    if (!["127.0.0.1", "localhost"].includes(fresh.hostname) || fresh.protocol !== "http:" || !fresh.searchParams.has("token")) {
      pasted.setCustomValidity("Paste the whole address that crewline serve printed, with its token.");
      return void pasted.reportValidity();
    }
    page.searchParams.set("token", fresh.searchParams.get("token"));
    location.assign(fresh.origin + page.pathname + page.search + board.unsavedDrafts());
  });
}
