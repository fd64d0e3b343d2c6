"""The HTML report: one file, with no link to the board and no form."""

from crewline.journal.state import RunView
from crewline.model.standing import Standing
from crewline.web.pages import page


def shareable(view: RunView, standing: Standing) -> str:
    return page("run", None, view=view, standing=standing, cards=[], task=None)
