"""The inbox: every waiting item, and the form that decides one."""

from crewline.model.decisions import Choice, Decision
from crewline.model.errors import BadInput
from crewline.model.text import plain
from crewline.runs import inbox
from crewline.runs.decide import decide, is_recorded
from crewline.web.cards import shown_card
from crewline.web.routes.steering import continue_run, helm_of
from crewline.web.site import Done, Fields, Routes, Site

_PAGE = 25
_CONFIRMATIONS = {
    "approve": "Approved.",
    "waive": "Waived.",
    "edit": "Approved.",
    "answer": "Answered.",
    "reject": "Sent back.",
    "drop": "Rejected and marked as failed.",
}


def _inbox(site: Site, fields: Fields) -> str:
    waiting = inbox.waiting(site.project)
    skip = max(int(fields.get("skip", 0)), 0)
    if skip >= len(waiting):  # the items of this page have been decided
        skip = 0
    return site.page(
        "inbox",
        cards=[shown_card(site.project, view, item) for view, item in waiting[skip : skip + _PAGE]],
        waiting=[item for _, item in waiting],
        skip=skip,
        resumable=inbox.resumable(site.project),
        views=inbox.latest(site.project, 0, 5),
    )


def _decide(site: Site, fields: Fields) -> Done:
    helm, item, word = helm_of(site, fields), fields["item"], fields["choice"]
    decision = _decision(word, fields)
    shown = helm.view.items.get(item)
    if decision.choice is Choice.EDIT and shown and not (decision.text or (shown.editable or "").strip()):
        decision = Decision(choice=Choice.APPROVE)  # it was empty already
    next_page = site.url("/run", run=helm.view.id) if fields.get("back") == "run" else site.url("/")
    try:
        item = decide(site.project, helm.view, item, decision, waive=word == "waive").id
    except BadInput:
        if not is_recorded(helm.view, item, decision):
            raise
        return Done(_CONFIRMATIONS[word], next_page)
    helm.view.refresh()
    is_edited = helm.view.decided[item].decision.choice is Choice.EDIT
    said = "Approved, with your edit." if is_edited else _CONFIRMATIONS[word]
    return Done(continue_run(site, helm, said).said, next_page)


def _decision(word: str, fields: Fields) -> Decision:
    text = plain(fields.get("text", "")).strip()
    match word:
        case "approve" | "edit" if "edited" in fields:  # an unchanged text is recorded as a plain approval
            return Decision(choice=Choice.EDIT, text=plain(fields["edited"]).strip())
        case "approve" | "waive":
            return Decision(choice=Choice.APPROVE)
        case "reject" if not text:
            raise BadInput("say what should change, so that the work can be sent back.")
        case "answer" | "reject":
            return Decision(choice=Choice(word), text=text)
        case "drop":
            return Decision(choice=Choice.REJECT, why_failed=text)
    raise BadInput(f'"{word}" is not a decision. Reload the page.')


ROUTES = Routes(pages={"/": _inbox}, forms={"/decide": _decide})
