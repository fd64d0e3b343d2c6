// Loads a diff's files as they are reached or asked for, and says when a review is out of date.
{
  const load = async (place) => {
    if (place.ariaBusy) return;
    place.ariaBusy = "true";
    const link = place.querySelector("a");
    try {
      const response = await fetch(link.href);
      const body = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".rv-body");
      if (!body) throw new Error(response.statusText);
      if (document.activeElement === link) place.parentNode.querySelector("summary").focus({ preventScroll: true });
      place.replaceWith(body);
    } catch {
      place.ariaBusy = null;
      place.querySelector("span").textContent = "The file did not load. Try again, or reload the page.";
    }
  };

  const reach = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      const place = isIntersecting && target.querySelector(".rv-soon");
      if (place) load(place);
    }
  }, { rootMargin: "400px" });

  const watch = () => {
    for (const place of document.querySelectorAll(".rv-soon")) reach.observe(place.parentNode);
    const stale = document.querySelector(".rv-stale");
    const latest = document.querySelector("[data-latest]");
    if (stale && latest) stale.hidden = stale.dataset.shown === latest.dataset.latest;
  };
  new MutationObserver(watch).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-latest"] });
  watch();

  document.addEventListener("click", (event) => {
    const place = event.target.closest(".rv-later a")?.parentNode;
    if (!place || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    load(place);
  });
}
