"""All that waits, and the decisions on it."""

from crewline.model.decisions import Choice, Decision
from crewline.model.errors import BadInput
from crewline.model.text import plain
from crewline.runs import inbox
from crewline.runs.decide import decide
from crewline.runs.detach import detach
from crewline.web.site import Done, Fields, Routes, Site

_PAGE = 10


def _inbox(site: Site, fields: Fields) -> str:
    skip = max(int(fields.get("skip", 0)), 0)
    cards, more = inbox.waiting(site.project, skip, _PAGE)
    views = inbox.latest(site.project, 0, 5)
    return site.page("inbox", cards=cards, views=views, older=skip + _PAGE if more else None)


def _decide(site: Site, fields: Fields) -> Done:
    view, word = site.project.view(fields["run"]), fields["choice"]
    if word not in ("approve", "waive", "edit", "answer", "reject", "drop"):
        raise BadInput(f'"{word}" is no decision.')
    choice = Choice({"waive": "approve", "drop": "reject"}.get(word, word))
    text = (
        "" if word in ("approve", "waive", "drop") else fields.get("edited" if word == "edit" else "text", "")
    )
    if word == "reject" and not text.strip():
        raise BadInput("say what should change.")
    decision = Decision(choice=choice, text=plain(text).strip())
    decide(site.project, view, fields["item"], decision, waive=word == "waive")
    detach(site.project, view.id)
    return Done("Recorded.", site.url("/run", run=view.id) if fields.get("back") == "run" else site.url("/"))


ROUTES = Routes(pages={"/": _inbox}, forms={"/decide": _decide})
