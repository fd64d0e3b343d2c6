"""The HTML report: one file, with no link to the board and no form."""

from crewline.journal.state import RunView
from crewline.model.standing import Standing
from crewline.runs.project import Project
from crewline.web.pages import page
from crewline.web.review import shown_review

_MOST_LINES = 50_000


def shareable(project: Project, view: RunView, standing: Standing) -> str:
    review = shown_review(project, view, None, _MOST_LINES)
    return page("review_report", None, view=view, standing=standing, cards=[], task=None, review=review)
