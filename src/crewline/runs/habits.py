"""Applies the `git:` settings (the branch's name, the commits' subject) to a run that is about to start."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from crewline.model.crew import Crew
from crewline.model.errors import BadInput
from crewline.model.frozen import Frozen
from crewline.model.habits import branch_values, subject_values
from crewline.model.inputs import Input
from crewline.model.secrets import learn, mask
from crewline.model.syntax.templates import BadTemplate, members, render
from crewline.runs.naming import Wish
from crewline.runs.order import Order

_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)


def wished_branch(order: Order, frozen: Frozen, run: str) -> Wish:
    """The name for the run's branch: `--branch`, or else the template `git.branch` filled in."""
    if order.branch is not None:
        return Wish(order.branch, is_exact=True)
    learn(os.environ)  # so that no secret gets into the name; the journal may not have done this yet
    values = branch_values(mask(_about(order, frozen)), run, order.workflow, frozen.date)
    try:
        return Wish(render(frozen.crew.settings.git.branch, values).strip())
    except BadTemplate as error:
        raise BadInput(f"git.branch in the settings: {error}") from None


def _about(order: Order, frozen: Frozen) -> str:
    """A line that says what the run is for."""
    listed = [task for tasks in frozen.tasks.values() for task in tasks if task.file]
    if len(open_ := [task for task in listed if not task.done]) == 1:
        return open_[0].title
    if listed and order.text:
        path = Path(order.text).absolute()
        # Spec Kit and Kiro keep a tasks.md in a folder that is named after the feature.
        return path.parent.name if path.is_file() and path.stem.lower() == "tasks" else path.stem
    lines = _FRONT_MATTER.sub("", frozen.text or order.text).splitlines()
    return next((line for line in lines if re.search(r"\w", line)), "")


def inputs_of(crew: Crew, order: Order) -> dict[str, Input]:
    """The workflow's inputs, plus any text inputs that only `git.subject` reads, such as a ticket."""
    of_subject = {name: Input() for name in _subject_inputs(crew) if name in order.inputs}
    return of_subject | crew.workflows[order.workflow].inputs


def check_subject(crew: Crew, text: str, inputs: Mapping[str, object]) -> None:
    """Refuse a run if the template `git.subject` can't be filled in for its commits."""
    try:
        render(crew.settings.git.subject, subject_values("task", "A title", "", text, inputs))
    except BadTemplate as error:
        if missing := [name for name in _subject_inputs(crew) if name not in inputs]:
            flags = " ".join(f"--set {name}=…" for name in missing)
            raise BadInput(
                f"git.subject in the settings needs an input. Start the run with: {flags}"
            ) from None
        raise BadInput(f"git.subject in the settings: {error}") from None


def _subject_inputs(crew: Crew) -> list[str]:
    return sorted({name for owner, name in members(crew.settings.git.subject) if owner == "inputs"})
