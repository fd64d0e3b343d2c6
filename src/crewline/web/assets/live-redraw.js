// Brings each [data-live] region up to date, changing only the nodes that differ.
{
  const OWN_ATTRIBUTES = ["open", "aria-busy", "style"];
  const drawn = new WeakMap();
  let pointer = null, isHeldBack = false, queue = Promise.resolve(), next = null;

  const isStill = (node) => node.matches?.("[data-still]");
  const isSelected = (node) => !getSelection().isCollapsed && getSelection().getRangeAt(0).intersectsNode(node);

  // Nodes are patched only if this matches, so a link, a form or a button never turns into a different one.
  function identity(node) {
    if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
    const target = node.matches("li") ? node.querySelector("a") : node.matches("details") ? node.querySelector("form") : node;
    return [node.nodeName, ...(node.getAttribute("id") ? [node.getAttribute("id")] : ["href", "action", "name", "value"].map((name) => target?.getAttribute(name)))].join(" ");
  }

  function patch(node, fresh) {
    if (isStill(node) || node.isEqualNode(fresh)) return;
    if (node.nodeType !== Node.ELEMENT_NODE) {
      if (fresh.data.startsWith(node.data)) node.appendData(fresh.data.slice(node.length));
      else if (isSelected(node)) isHeldBack = true;
      else node.data = fresh.data;
      return;
    }
    for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
      if (OWN_ATTRIBUTES.includes(name) || node.getAttribute(name) === fresh.getAttribute(name)) continue;
      if (fresh.hasAttribute(name)) node.setAttribute(name, fresh.getAttribute(name));
      else node.removeAttribute(name);
    }
    if (!node.matches("textarea")) (node.dataset.live === "list" ? patchList : patchChildren)(node, fresh);
  }

  function patchChildren(parent, fresh) {
    const old = Map.groupBy([...parent.childNodes].filter((node) => node.nodeType === Node.ELEMENT_NODE || node.data.trim()), identity);
    const blanks = [...parent.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE && !node.data.trim());
    const pairs = [...fresh.childNodes].map((node) => [node.data?.trim() === "" ? null : old.get(identity(node))?.shift(), node]);
    const leaving = [...old.values()].flat().filter((node) => !isStill(node));
    if (leaving.some(isSelected)) return void (isHeldBack = true);
    for (const node of [...leaving, ...blanks]) node.remove();
    let place = parent.firstChild;
    for (const [kept, node] of pairs) {
      while (place && place !== kept && isStill(place)) place = place.nextSibling;
      if (kept && kept === place) place = place.nextSibling;
      else if (kept && isSelected(kept)) isHeldBack = true;
      else parent.insertBefore(kept ?? node, place);
      if (kept) patch(kept, node);
    }
  }

  // Updates a list of cards. A card that no longer waits keeps its place and its text, and new cards go last.
  function patchList(list, fresh) {
    const wanted = new Map([...fresh.children].map((child) => [child.id, child]));
    const all = new Set(fresh.dataset.all?.split(" "));
    for (const child of [...list.children]) {
      if (wanted.has(child.id)) patch(child, wanted.get(child.id));
      else if (child.matches("p")) child.remove();
      else if (!all.has(child.id) && !child.hasAttribute("data-gone")) {
        child.dataset.gone = "";
        Object.assign(child.querySelector(".state") ?? {}, { className: "state", textContent: "no longer waits" });
        for (const button of child.querySelectorAll("form button")) button.disabled = true;
      }
      wanted.delete(child.id);
    }
    list.append(...wanted.values());
  }

  // Makes the change, then scrolls so that what is pointed at, typed in or selected stays in place. A short page is padded.
  function holdingStill(change) {
    const pointed = pointer && document.elementFromPoint(...pointer)?.closest("main :is(form, article, a, button)");
    const selected = getSelection().isCollapsed ? null : getSelection().anchorNode.parentElement;
    const anchor = pointed || selected || document.activeElement.closest("main form");
    // If the anchor is removed, the next button must not slide under the pointer.
    const later = [...document.querySelectorAll("main button")].filter((each) => anchor?.compareDocumentPosition(each) === Node.DOCUMENT_POSITION_FOLLOWING);
    const places = [anchor, ...later].filter((each) => each?.checkVisibility()).map((each) => [each, each.getBoundingClientRect().top]);
    change();
    const [held, top] = places.find(([each]) => each.checkVisibility()) ?? [];
    const moved = held ? held.getBoundingClientRect().top - top : 0;
    if (Math.abs(moved) < 1) return;
    const main = document.querySelector("main"), wanted = scrollY + moved;
    if (wanted < 0) main.style.paddingTop = `${parseFloat(getComputedStyle(main).paddingTop) - wanted}px`;
    document.body.style.minHeight = `${wanted + innerHeight}px`;
    scrollTo(scrollX, wanted);
  }

  async function redraw() {
    if (!document.querySelector("[data-live]")) return;
    const log = document.getElementById("log"), address = new URL(location.href);
    const isFollowing = () => log && !isSelected(log) && scrollY > 0 && innerHeight + scrollY >= document.body.scrollHeight - 4;
    const wasFollowing = isFollowing();
    // A long transcript's last page moves on as it grows, which must not happen under a reader.
    if (log && !wasFollowing) address.searchParams.set("at", log.dataset.start);
    const response = await fetch(address);
    if (!response.ok) return;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (wasFollowing && !isFollowing()) return void board.refresh();
    isHeldBack = false;
    holdingStill(() => {
      for (const region of document.querySelectorAll("[data-live]")) {
        const fresh = page.getElementById(region.id), html = fresh?.outerHTML;
        if (!fresh || drawn.get(region) === html) continue;
        patch(region, fresh);
        drawn.set(region, isHeldBack ? null : html);
      }
    });
    if (wasFollowing) scrollTo(scrollX, document.body.scrollHeight);
  }

  // Redraws run one at a time, with at most one more queued. A lost connection is reported by live.js.
  board.refresh = () => (next ??= queue = queue.then(() => { next = null; return redraw(); }).catch(console.warn));

  for (const region of document.querySelectorAll("[data-live]")) drawn.set(region, region.outerHTML);
  document.addEventListener("pointermove", (event) => { pointer = [event.clientX, event.clientY]; });
  document.addEventListener("selectionchange", () => { if (isHeldBack && getSelection().isCollapsed) board.refresh(); });
}
