"""The HTML report: one file, with no link to the board and no form."""

from dataclasses import replace

from crewline.journal.state import RunView
from crewline.model.errors import CrewlineError
from crewline.model.standing import Standing
from crewline.reports.criteria import MOST_TESTS
from crewline.runs.project import Project, frozen_json
from crewline.runs.secrecy import thaw
from crewline.web.diffs import ShownDiff
from crewline.web.pages import page
from crewline.web.review import shown_review

_MOST_LINES = 50_000


def shareable(project: Project, view: RunView, standing: Standing) -> str:
    """The report as HTML. It leaves the diff out if the secrets in it can't be masked."""
    problem = _learn_secrets(project, view)
    review = shown_review(project, view, None, 0 if problem else _MOST_LINES)
    if problem:
        review = replace(review, diff=ShownDiff(None, problem=problem))
    # Keep only the criteria about which the report's table of criteria does not already say everything.
    untabled = {
        id_: criteria
        for id_, criteria in review.criteria.items()
        if (view.tasks[id_].row.serves and view.tasks[id_].row.criteria)
        or any(len(each.tests) > (MOST_TESTS if view.tasks[id_].has_landed else 0) for each in criteria)
    }
    review = replace(review, criteria=untabled)
    return page("review_report", None, view=view, standing=standing, cards=[], task=None, review=review)


def _learn_secrets(project: Project, view: RunView) -> str | None:
    """Register the run's secrets, since the diff comes unmasked from git. Returns why not, if that fails."""
    try:
        thaw(project, frozen_json(view), view.started.workflow, warn=lambda _: None)
    except CrewlineError:
        return "the settings can't be read, so their secrets can't be masked. `crewline doctor` says why."
    return None
