"""The HTML report: one file, with no link to the board and no form."""

from dataclasses import replace

from crewline.journal.state import RunView
from crewline.model.errors import CrewlineError
from crewline.model.standing import Standing
from crewline.reports.criteria import MOST_TESTS
from crewline.runs.project import Project
from crewline.runs.secrecy import thaw
from crewline.web.diffs import ShownDiff
from crewline.web.pages import page
from crewline.web.review import shown_review

_MOST_LINES = 50_000


def shareable(project: Project, view: RunView, standing: Standing) -> str:
    unmasked = _learn_secrets(project, view)
    review = shown_review(project, view, None, 0 if unmasked else _MOST_LINES)
    if unmasked:
        review = replace(review, diff=ShownDiff(None, problem=unmasked))
    # The table of criteria has the rest.
    beyond = {
        id_: criteria
        for id_, criteria in review.criteria.items()
        if (view.tasks[id_].row.serves and view.tasks[id_].row.criteria)
        or any(len(each.tests) > (MOST_TESTS if view.tasks[id_].has_landed else 0) for each in criteria)
    }
    review = replace(review, criteria=beyond)
    return page("review_report", None, view=view, standing=standing, cards=[], task=None, review=review)


def _learn_secrets(project: Project, view: RunView) -> str | None:
    """The diff comes from git, where nothing is masked. Gives the reason if they can't be known."""
    blob = view.crews[-1].frozen if view.crews else view.started.frozen
    try:
        thaw(project, view.journal.get(blob), view.started.workflow, warn=lambda _: None)
    except CrewlineError:
        return "the settings can't be read, so their secrets can't be masked. `crewline doctor` says why."
    return None
