"""A person changes the spec of a run that is under way."""

import difflib

from crewline.journal.state import RunView
from crewline.model.errors import BadInput
from crewline.model.events import Amended, Drafted
from crewline.model.filetext import as_typed
from crewline.model.states import TaskState
from crewline.runs.project import Project
from crewline.runs.unrecorded import check_landings_recorded
from crewline.tasklists.outline import criteria_like


def spec_of(view: RunView) -> Drafted:
    """Only the latest can change, since all the steps after it run again."""
    spec = next((each for each in view.documents[::-1] if each.amendable), None)
    if view.state.ended:
        raise BadInput(f"run {view.id} has ended. Start a new one with --base {view.started.branch}.")
    if spec is None:
        raise BadInput(f"run {view.id} has no approved spec. Change one that waits with `approve --edit`.")
    if any(each.key == spec.key for each in view.amendments):
        raise BadInput(f"the last change of the spec is not taken in yet. First: crewline resume {view.id}")
    return spec


def amend(project: Project, view: RunView, spec: Drafted, text: str) -> bool:
    """False if the text is the same."""
    text = as_typed(text)
    if text.strip() == spec.text.strip():
        return False
    if not text.strip() or not criteria_like(text, spec.text, spec.criteria):
        raise BadInput("the new spec is empty, or has no acceptance criteria.")
    if not (lock := project.journal.lock(view.id, 1)):
        raise BadInput(f"run {view.id} is at work. First: crewline pause {view.id}")
    try:
        view.refresh()
        if spec_of(view) != spec:
            raise BadInput("the run has moved on to another spec meanwhile.")
        check_landings_recorded(project, view)
        landed = [task.row for task in view.tasks.values() if task.end and task.end.state is TaskState.DONE]
        unmet = {each for task in view.tasks.values() if task.row not in landed for each in task.row.serves}
        lines = difflib.unified_diff(
            spec.text.splitlines(), text.splitlines(), "before", "after", lineterm=""
        )
        amendment = Amended(
            key=spec.key,
            number=len(view.amendments) + 1,
            text=text,
            diff="\n".join(lines),
            landed=landed,
            dropped=[id_ for id_, task in view.tasks.items() if not (task.end or task.row.done)],
            met=sorted({each for row in landed for each in row.serves} - unmet),
        )
        return project.journal.append(view.id, amendment)
    finally:
        lock.release()
