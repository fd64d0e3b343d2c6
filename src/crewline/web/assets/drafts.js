// Keeps what is typed in any form. The server stores the drafts; until it has, sessionStorage does.
{
  const shelf = document.getElementById("unsent");
  const here = board.nameOf(location.href);
  const carried = location.hash.startsWith("#drafts=") ? decodeURIComponent(location.hash.slice(8)) : "{}";
  if (carried !== "{}") history.replaceState(null, "", location.pathname + location.search);
  const unsaved = { ...JSON.parse(sessionStorage.unsaved ?? "{}"), ...JSON.parse(carried) };
  const drafts = { ...JSON.parse(shelf.dataset.drafts), ...unsaved };
  const restored = new WeakSet();
  const FIELDS = "form[method=post] :is(textarea, select, input):not([type=hidden], [type=password])";
  let isSaving = false;

  const isTick = (field) => ["checkbox", "radio"].includes(field.type);
  const labelOf = (field) => field.labels[0]?.firstChild?.textContent.trim() || field.ariaLabel || field.name;
  const keyOf = (field) =>
    [board.nameOf(field.form.getAttribute("action") ?? ""), field.name, field.id || labelOf(field), isTick(field) ? field.value : ""].join(" ");

  async function save() {
    if (isSaving || !Object.keys(unsaved).length) return;
    isSaving = true;
    const sent = { ...unsaved };
    const answer = await board.post(`/drafts?token=${board.token}`, new URLSearchParams({ changes: JSON.stringify(sent) }));
    if (!answer.refused) for (const key in sent) if (unsaved[key] === sent[key]) delete unsaved[key];
    setTimeout(() => { isSaving = false; save(); }, answer.refused ? 2000 : 100);
    sessionStorage.unsaved = JSON.stringify(unsaved);
  }

  function keep(key, draft) {
    drafts[key] = unsaved[key] = draft;
    save();
    sessionStorage.unsaved = JSON.stringify(unsaved);
  }

  function note(field) {
    const isChoice = isTick(field) || field.tagName === "SELECT";
    const text = isTick(field) ? String(field.checked) : field.value.toWellFormed();
    keep(keyOf(field), text === field.defaultValue ? null : { text, page: here, label: isChoice ? "" : labelOf(field) });
  }

  function restore(field) {
    restored.add(field);
    const draft = drafts[keyOf(field)];
    if (!draft) return;
    if (isTick(field)) field.checked = draft.text === "true";
    else if (!field.options || [...field.options].some((each) => each.value === draft.text)) field.value = draft.text;
    // Nobody should send text that they can't see.
    for (let fold = field; draft.label && (fold = fold.parentElement.closest("details")); ) fold.open = true;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function shelved(key) {
    const label = board.make("label", { textContent: drafts[key].label });
    label.append(board.make("textarea", { value: drafts[key].text, readOnly: true, rows: 4 }));
    const discard = board.make("button", { textContent: "Discard" });
    discard.addEventListener("click", () => { keep(key, null); board.say("Discarded."); show(); });
    const entry = board.make("div");
    entry.dataset.key = key;
    entry.append(label, discard);
    return entry;
  }

  function show() {
    const fields = [...document.querySelectorAll(FIELDS)];
    for (const field of fields) if (!restored.has(field)) restore(field);
    const present = new Set(fields.map(keyOf));
    const formless = new Set(Object.keys(drafts).filter((key) => drafts[key]?.page === here && drafts[key].label && drafts[key].text && !present.has(key)));
    shelf.hidden = !formless.size;
    for (const entry of shelf.querySelectorAll("[data-key]")) if (!formless.delete(entry.dataset.key)) entry.remove();
    shelf.append(...[...formless].map(shelved));
  }

  document.addEventListener("input", ({ target }) => {
    if (!target.matches(FIELDS)) return;
    const group = target.type === "radio" ? [...target.form.elements].filter((each) => each.name === target.name) : [target];
    group.forEach(note);
  });

  // Sent along with a form, so that the server forgets its drafts even if the tab closes before the answer.
  board.draftsOf = (form) => {
    const keys = [...form.elements].filter((each) => each.matches(FIELDS)).map(keyOf);
    return JSON.stringify(Object.fromEntries(keys.map((key) => [key, drafts[key]])));
  };

  // Clears the fields that were sent. Text that was typed while the form was being sent stays.
  board.forgetSent = (form, sent) => {
    for (const field of [...form.elements].filter((each) => each.matches(FIELDS))) {
      if (!isTick(field) && !sent.getAll(field.name).includes(field.value)) continue;
      if (drafts[keyOf(field)]) keep(keyOf(field), null);
      if (isTick(field)) field.checked = field.defaultChecked;
      else if (!field.options) field.value = field.defaultValue;
    }
  };
  board.unsavedDrafts = () => (Object.keys(unsaved).length ? `#drafts=${encodeURIComponent(JSON.stringify(unsaved))}` : "");

  // After the other scripts, which may add fields and listen to them.
  addEventListener("DOMContentLoaded", () => {
    new MutationObserver(show).observe(document.querySelector("main"), { childList: true, subtree: true });
    show();
    save();
  });
}
