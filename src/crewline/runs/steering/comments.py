"""Sends comments on a diff's lines: as a note to a task that has not landed, or else as a new task."""

import threading
from importlib.resources import files
from typing import Literal

from pydantic import Field

from crewline.journal.state import RunView
from crewline.model.base import Record
from crewline.model.errors import BadInput
from crewline.model.steering import Add, Tell
from crewline.model.syntax.templates import render
from crewline.model.text import fenced, plain
from crewline.runs.steering.adding import add_sentence
from crewline.runs.steering.commands import tell
from crewline.runs.steering.record import Helm

_SENDING = threading.Lock()
"""Makes the second click of a double click see what the first one recorded."""


class LineComment(Record):
    path: str = Field(min_length=1)
    line: int = Field(ge=1)
    side: Literal["new", "old"]
    commit: str = Field(pattern=r"^[0-9a-f]*$")
    """The commit whose diff the person was reading."""
    code: str
    text: str


def send_comments(helm: Helm, task: str | None, comments: list[LineComment]) -> str:
    """Send comments on the diff of `task`, or of the run. Sending the same ones again does nothing."""
    view = helm.view
    if not (written := [each for each in comments if plain(each.text).strip()]):
        raise BadInput("there is no comment to send. Pick a line of the diff, and write one.")
    source = files("crewline.builtin").joinpath("prompts", "comments.md").read_text(encoding="utf-8")
    text = plain(render(source, {"comments": written, "fenced": fenced})).strip()
    with _SENDING:
        view.refresh()
        if _was_sent(view, text):
            return "These comments were sent already."
        if task is not None:
            try:
                return tell(helm, task, text)
            except BadInput:
                if not view.task(task).has_landed:  # it may have landed while the person was writing
                    raise
        return add_sentence(helm, text)


def _was_sent(view: RunView, text: str) -> bool:
    actions = [each.action for each in view.steering.commands]
    notes = [each.text for each in actions if isinstance(each, Tell)]
    return text in notes or text in [each.new.body for each in actions if isinstance(each, Add)]
