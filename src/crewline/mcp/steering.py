"""The steering commands as tools. The caller is a model, so none of them gets round a person's decision."""

from collections.abc import Callable
from typing import Any, Literal

from crewline.journal.state import RunView
from crewline.mcp.session import this_project
from crewline.model.decisions import Choice, ItemKind
from crewline.model.errors import BadInput
from crewline.model.settings import Tier
from crewline.reports.document import run_document
from crewline.runs.detach import detach
from crewline.runs.steering import adding, by_hand, commands, updating
from crewline.runs.steering.record import Helm

_BY = "MCP"
_FOR_PEOPLE = (ItemKind.APPROVAL, ItemKind.WAIVER, ItemKind.EFFECT)


def tell(run: str, text: str, task: str | None = None, now: bool = False) -> dict[str, Any]:
    """Pass on the person's note to one task, or to all that have not landed. `now` ends the running call."""
    return _steer(run, [], lambda helm: commands.tell(helm, task, text, now))


def skip(run: str, task: str, keep_dependents: bool = False) -> dict[str, Any]:
    """Go on without a task, and without those that need it unless `keep_dependents`. Its work is kept."""
    return _steer(run, [None, task], lambda helm: commands.skip(helm, task, keep_dependents))


def retry(
    run: str,
    task: str | None = None,
    fresh: bool = False,
    tier: Literal["junior", "middle", "senior", "critical"] | None = None,
) -> dict[str, Any]:
    """Run a failed, skipped or stuck task again, with paid calls. With no task, all that failed."""

    def act(helm: Helm) -> str:
        for each in [None, *(commands.to_retry(helm) if task is None else [task])]:
            _check_is_not_a_persons(helm.view, each)
        return commands.retry(helm, task, fresh, Tier(tier) if tier else None)

    return _steer(run, [], act)


def add(run: str, text: str, id: str | None = None, after: list[str] | None = None) -> dict[str, Any]:
    """Add a task, said in plain text, to a run's branch. It makes paid calls, and reopens an ended run."""
    # Never a file, whose `verify` would run a command and whose `edits_tests` would stand in for a waiver.
    return _steer(run, [None], lambda helm: adding.add_sentence(helm, text, id, after or ()))


def take(run: str, task: str) -> dict[str, Any]:
    """Stop a task's agent. `folder` then holds its work so far. Edit the files there, and call `give`."""
    with this_project() as project:
        helm = Helm(project, project.view(run), _BY)
        for each in (None, task):
            _check_is_not_a_persons(helm.view, each)
        folder, warnings = by_hand.take(helm, task)
        return {"folder": str(folder), "said": "\n".join(warnings), **run_document(project.view(run))}


def give(run: str, task: str, from_ref: str | None = None) -> dict[str, Any]:
    """Hand in the taken folder's files, or a commit's. They must pass the proof and the reviews."""
    return _steer(run, [None, task], lambda helm: by_hand.give(helm, task, from_ref))


def pause(run: str, now: bool = False) -> dict[str, Any]:
    """Start no new call. `now` also ends the running ones, and keeps their edits. A person resumes it."""
    return _steer(run, [], lambda helm: commands.pause(helm, now))


def update(run: str) -> dict[str, Any]:
    """Bring a run's branch up to the branch that it started from. A conflict makes paid calls."""
    # Never another commit, whose content would reach the branch with no proof or review.
    return _steer(run, [None], updating.update)


TOOLS = (tell, skip, retry, add, take, give, pause, update)


def _steer(run: str, tasks: list[str | None], act: Callable[[Helm], str]) -> dict[str, Any]:
    """The run then goes on in the background, unless it is paused."""
    with this_project() as project:
        helm = Helm(project, project.view(run), _BY)
        for task in tasks:
            _check_is_not_a_persons(helm.view, task)
        said = act(helm)
        if not helm.view.steering.is_paused:
            detach(project, helm.view.id)
        return {"said": said, **run_document(project.view(helm.view.id))}


def _check_is_not_a_persons(view: RunView, task: str | None) -> None:
    """None stands for the steps outside the tasks."""
    if why := _why_a_persons(view, task):
        raise BadInput(
            f"only a person can do that, since {task or 'the run'} {why}: crewline status {view.id}"
        )


def _why_a_persons(view: RunView, task: str | None) -> str | None:
    items = [item for item in view.items.values() if item.task == task]
    last = view.decided.get(items[-1].id) if items else None
    if last and last.decision.choice is Choice.REJECT:
        return "was rejected by one"
    if task is None:
        return None
    if view.task(task).row.needs_person:
        return "is hitl or critical"
    if view.task(task).held_by and view.steering.restarts[task][-1].by != _BY:
        return "was taken or skipped by one"
    return next(
        (f"waits for one ({i.kind})" for i in items if i in view.waiting and i.kind in _FOR_PEOPLE), None
    )
