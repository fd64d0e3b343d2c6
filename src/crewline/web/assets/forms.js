// Sends each form without leaving the page, so that no typed text is lost if the form is refused.
{
  const refusals = new WeakMap();

  function refuse(form, text) {
    const notice = board.make("p", { className: "warning bad", role: "alert", textContent: text });
    notice.dataset.still = "";
    refusals.set(form, notice);
    form.append(notice);
    notice.scrollIntoView({ block: "nearest" });
  }

  async function send(form, button) {
    const fields = new FormData(form, button);
    const body = new URLSearchParams([...fields, ["sent_drafts", board.draftsOf(form)]]);
    form.setAttribute("aria-busy", "true");
    const answer = await board.post(button?.getAttribute("formaction") ?? form.getAttribute("action"), body);
    refusals.get(form)?.remove();
    if (answer.refused) {
      form.removeAttribute("aria-busy");
      return refuse(form, answer.refused);
    }
    board.forgetSent(form, fields);
    form.dispatchEvent(new CustomEvent("crewline:done", { bubbles: true, detail: answer }));
    if (board.nameOf(answer.next) !== board.nameOf(location.href)) {
      sessionStorage.said = answer.said;
      return location.assign(answer.next);
    }
    board.say(answer.said);
    await board.refresh();
    form.removeAttribute("aria-busy");
  }

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
    event.preventDefault();
    const question = event.submitter?.dataset.confirm;
    if (!form.hasAttribute("aria-busy") && (!question || confirm(question))) send(form, event.submitter);
  });

  // Ignore a double click's second click, since the form may already be free again by then.
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("form[method=post] button")?.type === "submit") event.preventDefault();
  }, true);

  document.getElementById("said").addEventListener("click", (event) => event.target.replaceChildren());

  // A screen reader announces only what changes after the page has loaded.
  const said = sessionStorage.said;
  delete sessionStorage.said;
  if (said) setTimeout(() => board.say(said), 150);
}
