"""`amend`: a person changes the spec of a run that has not ended."""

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
    """The spec that can be amended. Only the latest can, since all the steps after it run again."""
    spec = next((each for each in view.documents[::-1] if each.amendable), None)
    if view.state.ended:
        raise BadInput(
            f"run {view.id} has ended, so its spec can't change. "
            f"Start a new run with --base {view.started.branch}."
        )
    if spec is None:
        raise BadInput(
            f"run {view.id} has no approved spec. To edit a spec that waits for approval: "
            f"crewline approve {view.id} --edit"
        )
    if any(each.key == spec.key for each in view.amendments):
        raise BadInput(f"the run has not read your last amendment yet. First: crewline resume {view.id}")
    return spec


def amend(project: Project, view: RunView, spec: Drafted, text: str) -> bool:
    """Record the new text of the spec. False if it is the same as the old text."""
    text = as_typed(text)
    if text.strip() == spec.text.strip():
        return False
    if not text.strip() or not criteria_like(text, spec.text, spec.criteria):
        raise BadInput("the new spec has no acceptance criteria, so nothing was recorded. List at least one.")
    with project.while_idle(view, wait_s=1):
        if spec_of(view) != spec:
            raise BadInput(
                "the run got a newer spec while you were editing, so nothing was recorded. Amend it again."
            )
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
