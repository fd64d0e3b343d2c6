"""The steering commands as MCP tools. The caller is a model, so no tool may bypass a person's decision."""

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
_KINDS_FOR_PEOPLE = (ItemKind.APPROVAL, ItemKind.WAIVER, ItemKind.EFFECT)


def tell(run: str, text: str, task: str | None = None, now: bool = False) -> dict[str, Any]:
    """Send the user's note to one task, or, with no `task`, to every task that has not landed.

    `now` stops the running agent call and keeps its edits, so that the note is read at once.
    """
    return _steer(run, [], lambda helm: commands.tell(helm, task, text, now))


def skip(run: str, task: str, keep_dependents: bool = False) -> dict[str, Any]:
    """Continue the run without this task. The work done on it so far is kept.

    The tasks that depend on it are skipped too, unless `keep_dependents` is true.
    """
    return _steer(run, [None, task], lambda helm: commands.skip(helm, task, keep_dependents))


def retry(
    run: str,
    task: str | None = None,
    fresh: bool = False,
    tier: Literal["junior", "middle", "senior", "critical"] | None = None,
) -> dict[str, Any]:
    """Run a failed, skipped or stuck task again. It makes paid agent calls.

    With no `task`, it retries every task that failed or was skipped. `fresh` starts over without the work so
    far. `tier` chooses how strong an agent the task gets.
    """

    def act(helm: Helm) -> str:
        for each in [None, *(commands.to_retry(helm) if task is None else [task])]:
            _refuse_if_reserved(helm.view, each)
        return commands.retry(helm, task, fresh, Tier(tier) if tier else None)

    return _steer(run, [], act)


def add(run: str, text: str, id: str | None = None, after: list[str] | None = None) -> dict[str, Any]:
    """Add a task to a run, on the same branch. It makes paid agent calls, and reopens a run that has ended.

    `text` says in plain words what to build. `id` names the new task. `after` lists the ids of the tasks that
    must land first.
    """
    # Task files are not accepted: `verify` would run any command, and `edits_tests` would act as a waiver.
    return _steer(run, [None], lambda helm: adding.add_sentence(helm, text, id, after or ()))


def take(run: str, task: str) -> dict[str, Any]:
    """Stop a task's agent, to finish the task yourself.

    The result's `folder` contains the work so far. Edit the files there, then call `give`.
    """
    with this_project() as project:
        helm = Helm(project, project.view(run), _BY)
        for each in (None, task):
            _refuse_if_reserved(helm.view, each)
        folder, warnings = by_hand.take(helm, task)
        return {"folder": str(folder), "said": "\n".join(warnings), **run_document(project.view(run))}


def give(run: str, task: str, from_ref: str | None = None) -> dict[str, Any]:
    """Hand in the files in the folder from `take`, or those of the commit `from_ref`, as the task's work.

    The work must pass the project's gates and reviews before it lands.
    """
    return _steer(run, [None, task], lambda helm: by_hand.give(helm, task, from_ref))


def pause(run: str, now: bool = False) -> dict[str, Any]:
    """Pause a run: it starts no new agent call. Only the user can resume it.

    `now` also stops the running calls, and keeps their edits.
    """
    return _steer(run, [], lambda helm: commands.pause(helm, now))


def update(run: str) -> dict[str, Any]:
    """Bring a run's branch up to date with the branch that the run started from.

    A conflict goes to an agent, which makes paid calls.
    """
    # There is no `onto`: any commit's content could then reach the branch with no proof or review.
    return _steer(run, [None], updating.update)


TOOLS = (tell, skip, retry, add, take, give, pause, update)


def _steer(run: str, tasks: list[str | None], act: Callable[[Helm], str]) -> dict[str, Any]:
    """Record a command, then continue the run in the background unless it is paused.

    The command is refused if one of `tasks` is reserved for a person. None stands for the steps outside the
    tasks.
    """
    with this_project() as project:
        helm = Helm(project, project.view(run), _BY)
        for task in tasks:
            _refuse_if_reserved(helm.view, task)
        said = act(helm)
        if not helm.view.steering.is_paused:
            detach(project, helm.view.id)
        return {"said": said, **run_document(project.view(helm.view.id))}


def _refuse_if_reserved(view: RunView, task: str | None) -> None:
    """Refuse to steer what is reserved for a person. None stands for the steps outside the tasks."""
    if why := _why_reserved(view, task):
        raise BadInput(
            f"only a person can do that, since {task or 'the run'} {why}. Ask the user to run: "
            f"crewline status {view.id}"
        )


def _why_reserved(view: RunView, task: str | None) -> str | None:
    items = [item for item in view.items.values() if item.task == task]
    last = view.decided.get(items[-1].id) if items else None
    if last and last.decision.choice is Choice.REJECT:
        return "was rejected by a person"
    if task is None:
        return None
    if view.task(task).row.needs_person:
        return "has `mode: hitl` or `tier: critical`"
    if view.task(task).held_by and view.steering.restarts[task][-1].by != _BY:
        return "was taken or skipped by a person"
    kinds = [item.kind for item in items if item in view.waiting and item.kind in _KINDS_FOR_PEOPLE]
    return f"is waiting for a person's decision ({kinds[0]})" if kinds else None
