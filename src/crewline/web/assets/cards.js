// No event marks the moment when an item expires, so the server has nothing to push.
setInterval(() => {
  const cards = [...document.querySelectorAll("[data-expires]:not([data-gone])")];
  if (cards.some((card) => card.dataset.expires * 1000 < Date.now())) board.refresh();
}, 1000);
