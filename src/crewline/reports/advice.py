"""The commands that a person would type next."""

import shlex

from crewline.journal.state import RunView
from crewline.model.decisions import Item, ItemKind
from crewline.model.states import RunState


def branch_of(view: RunView) -> str | None:
    """None where the person has no such branch."""
    return None if view.started.is_of_a_snapshot else view.started.branch


def settle_with(view: RunView, item: Item) -> list[str]:
    alone = sum(each.task == item.task for each in view.waiting) == 1
    name = item.task if item.task and alone and not item.task.startswith("-") else item.id
    target = f"{view.id} {shlex.quote(name)}"
    if item.fault:
        return [f"mend the cause, then: crewline resume {view.id}"]
    if item.kind is ItemKind.TAKEN:
        task = f"{view.id} {shlex.quote(item.task or '')}"
        return [f"crewline {command} {task}" for command in ("give", "retry", "skip")]
    first = {
        ItemKind.QUESTION: f'crewline answer {target} "…"',
        ItemKind.STUCK: f'crewline answer {target} "…"',
        ItemKind.APPROVAL: f"crewline approve {target}",
        ItemKind.EFFECT: f"crewline approve {target}",
        ItemKind.WAIVER: f"crewline approve {target} --waive",
        ItemKind.BUDGET: f"crewline resume {view.id} --budget USD",
    }[item.kind]
    edit = [f"{first} --edit"] if item.kind is ItemKind.APPROVAL and item.editable is not None else []
    happened = [f'crewline answer {target} "It happened"'] if item.in_doubt else []
    return [first, *edit, *happened, f"crewline reject {target}"]


def next_steps(view: RunView) -> list[tuple[str, str]]:
    """Pairs of a purpose and a command."""
    landed = any(task.end and task.end.commit for task in view.tasks.values()) or None in view.work
    landed = landed and branch_of(view) is not None
    review = [("Review", f"crewline diff {view.id}")] if landed else []
    report = [("Report", f"crewline report {view.id}")] if view.tasks or view.documents else []
    match view.state:
        case RunState.DONE if None in view.pulls:
            return [*report, ("Review and merge", view.pulls[None])]
        case RunState.DONE:
            return [*report, *review, ("Merge", f"git merge {view.started.branch}")] if landed else report
        case RunState.RUNNING:
            return [("Follow", f"crewline log {view.id} --follow")]
        case RunState.FAILED | RunState.CANCELLED:
            return [("Look into it", f"crewline log {view.id}"), *report, *review]
    if any(item.fault or item.kind is ItemKind.BUDGET for item in view.waiting):
        return []
    return [("Then" if view.waiting else "Go on", f"crewline resume {view.id}")]
