// What the other scripts share. Scripts are joined in the order of their names, so this one comes first.
const board = {
  token: new URLSearchParams(location.search).get("token"),

  // An address without its host and token, so that it is the same after a restart and safe to store.
  nameOf(address) {
    const url = new URL(address, location.href);
    for (const each of ["token", "back"]) url.searchParams.delete(each);
    url.searchParams.sort();
    return url.pathname + url.search;
  },

  make: (tag, properties) => Object.assign(document.createElement(tag), properties),

  say(text) {
    const notice = document.getElementById("said");
    notice.replaceChildren(text);
    clearTimeout(board.saying);
    board.saying = setTimeout(() => notice.replaceChildren(), 12000);
  },

  // Returns {said, next} on success, or {refused} with the reason.
  async post(address, body) {
    const response = await fetch(address, { method: "POST", body, headers: { Accept: "application/json" } }).catch(() => null);
    if (!response) return { refused: "The board did not answer. Your text is still here. Reconnect, then check whether it was recorded." };
    if (response.headers.get("Content-Type") === "application/json") return response.json();
    return { refused: response.status === 403 ? await response.text() : "The board had an error. The terminal that runs `crewline serve` shows it." };
  },
};
