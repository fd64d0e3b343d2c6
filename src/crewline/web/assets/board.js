// Keeps the page live. An item that still waits is never redrawn, so what a person is typing stays.
const drawn = new Map();

function updateList(region, fresh) {
  const wanted = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...region.children]) {
    const isTypedIn = [...child.querySelectorAll("textarea")].some((box) => box.value !== box.defaultValue);
    if (!wanted.has(child.id) && !isTypedIn) child.remove();
  }
  // At the end, so that nothing new slides under a click.
  for (const child of [...fresh.children]) if (!document.getElementById(child.id)) region.append(child);
}

function redraw(region, fresh) {
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  const focusable = () => [...region.querySelectorAll("a, button, summary, [tabindex]")];
  const position = focusable().indexOf(focused);
  const open = new Map([...region.querySelectorAll("details")].map((each) => [each.id, each.open]));
  const scrolled = region.querySelector(".scroll")?.scrollLeft;
  region.replaceChildren(...fresh.childNodes);
  for (const each of region.querySelectorAll("details")) each.open = open.get(each.id) ?? each.open;
  region.querySelector(".scroll")?.scrollTo(scrolled ?? 0, 0);
  focusable()[position]?.focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const isAtEnd = scrollY > 0 && innerHeight + scrollY >= document.body.scrollHeight - 4;
  for (const region of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (!fresh || drawn.get(region.id) === fresh.innerHTML) continue;
    drawn.set(region.id, fresh.innerHTML);
    (region.dataset.live === "list" ? updateList : redraw)(region, fresh);
  }
  if (isAtEnd && document.getElementById("transcript")) scrollTo(0, document.body.scrollHeight);
}

async function follow() {
  if (!document.hidden) await refresh().catch(() => {});
  setTimeout(follow, 1000);
}

for (const region of document.querySelectorAll("[data-live]")) drawn.set(region.id, region.innerHTML);
if (drawn.size) setTimeout(follow, 1000);
