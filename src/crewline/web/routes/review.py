"""The review of a run or a task, and the files of it that load later."""

import re

from crewline.journal.state import RunView
from crewline.model.errors import BadInput
from crewline.runs.review.change import ReviewedChange
from crewline.web.diffs import loaded
from crewline.web.review import shown_review
from crewline.web.site import Fields, Routes, Site


def _subject(site: Site, fields: Fields) -> tuple[RunView, str | None]:
    view = site.project.view(fields["run"])
    return view, view.task(fields["task"]).row.id if fields.get("task") else None


def _review(site: Site, fields: Fields) -> str:
    view, task = _subject(site, fields)
    return site.page("review", view=view, task=task, review=shown_review(site.project, view, task))


def _file(site: Site, fields: Fields) -> str:
    """One file's diff.

    The address names both commits, so it matches its page even if the branch has moved.
    """
    view, task = _subject(site, fields)
    if not all(re.fullmatch(r"[0-9a-f]{40,64}", fields[name]) for name in ("base", "commit")):
        raise BadInput("this address names no commits. Open the review again.")
    change = ReviewedChange(site.project.repo, view, task, fields["base"], fields["commit"])
    file = next((each for each in change.files if str(each.number) == fields["file"]), None)
    if file is None:
        raise BadInput("this change has no such file. Open the review again.")
    return site.page("review_file", change=change, shown=loaded(change, file))


ROUTES = Routes(pages={"/review": _review, "/review/file": _file})
