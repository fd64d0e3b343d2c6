"""The commands that a person would type next."""

import shlex
from dataclasses import dataclass

from crewline.journal.state import RunView
from crewline.model import keys
from crewline.model.decisions import Item, ItemKind
from crewline.model.standing import Relation, Standing
from crewline.model.states import RunState

_BUDGET_FLAGS = {"usd": "--budget USD", "tokens": "--budget-tokens N"}


@dataclass(frozen=True)
class Way:
    """What a person can do. Each of the commands is a choice."""

    purpose: str
    commands: list[str]


def branch_of(view: RunView) -> str | None:
    """None where the person has no such branch."""
    return None if view.started.is_of_a_snapshot else view.started.branch


def task_command(view: RunView, name: str, task: str, *options: str) -> str:
    words = [*options, "--", task] if task.startswith("-") else [task, *options]
    return shlex.join(["crewline", name, view.id, *words])


def can_go_on(view: RunView) -> bool:
    """Whether a command can still steer it."""
    return not (view.is_cancelled or view.state is RunState.CANCELLED or view.failing is not None)


def settle_with(view: RunView, item: Item) -> list[str]:
    alone = sum(each.task == item.task for each in view.waiting) == 1
    name = item.task if item.task and alone and not item.task.startswith("-") else item.id
    target = f"{view.id} {shlex.quote(name)}"
    if item.fault:
        return [f"mend the cause, then: crewline resume {view.id}"]
    if item.kind is ItemKind.TAKEN:
        return [task_command(view, command, item.task or "") for command in ("give", "retry", "skip")]
    budgets = " ".join(_BUDGET_FLAGS[each] for each in item.budgets)
    first = {
        ItemKind.QUESTION: f'crewline answer {target} "…"',
        ItemKind.STUCK: f'crewline answer {target} "…"',
        ItemKind.APPROVAL: f"crewline approve {target}",
        ItemKind.EFFECT: f"crewline approve {target}",
        ItemKind.WAIVER: f"crewline approve {target} --waive",
        ItemKind.BUDGET: f"crewline resume {view.id} {budgets}",
    }[item.kind]
    edit = [f"{first} --edit"] if item.kind is ItemKind.APPROVAL and item.editable is not None else []
    happened = [f'crewline answer {target} "It happened"'] if item.in_doubt else []
    return [first, *edit, *happened, f"crewline reject {target}"]


def ways_of(view: RunView, item: Item) -> list[Way]:
    """All that settles a waiting item, or gets round it."""
    if item.kind is not ItemKind.TAKEN:
        return [Way("Decide", settle_with(view, item)), *ways_round(view, item)]
    purposes = ("When your edits are ready", "To hand it back without them", "To go on without it")
    return [Way(purpose, [each]) for purpose, each in zip(purposes, settle_with(view, item), strict=True)]


def ways_round(view: RunView, item: Item) -> list[Way]:
    """What a person can do about stuck work, besides deciding its item."""
    if item.kind is not ItemKind.STUCK or item.fault or item.in_doubt:
        return []
    if item.task is None:
        is_of_the_head = any(keys.is_in(key, keys.HEAD) for key, each in view.asked.items() if each == item)
        return [Way("Or", [f'crewline add {view.id} "…"'])] if is_of_the_head and view.tasks else []
    # A task that needs a person may be critical, which is above senior.
    stronger = [] if view.tasks[item.task].row.needs_person else ["--tier", "senior"]
    retry = task_command(view, "retry", item.task, *stronger)
    ways = [Way("Or", [retry, *(task_command(view, name, item.task) for name in ("take", "skip"))])]
    if item.text.startswith(("the gate ", "setup ")):
        ways.append(after_a_mend(view, item.task, "If the gate is wrong, mend it"))
    return ways


def after_a_mend(view: RunView, task: str | None, purpose: str) -> Way:
    """For a cause that lies in `.ai/`."""
    retry = task_command(view, "retry", task) if task else f"crewline retry {view.id}"
    return Way(f"{purpose}, then", [f"{retry} && crewline resume {view.id} --current-crew"])


def next_steps(view: RunView, standing: Standing) -> list[tuple[str, str]]:
    """Pairs of a purpose and a command."""
    landed = bool(view.landed_commits or None in view.work) and standing.tip is not None
    review = [("Review", f"crewline diff {view.id}")] if landed else []
    report = [("Report", f"crewline report {view.id}")] if view.tasks or view.documents else []
    match view.state:
        case RunState.DONE if standing.relation in (Relation.MERGED, Relation.CONFLICTING):
            return [*report, *review]
        case RunState.DONE if None in view.pulls:
            return [*report, ("Pull request", view.pulls[None])]
        case RunState.DONE if landed and standing.relation is not Relation.EMPTY:
            merge = shlex.join(["git", "merge", standing.branch or standing.tip or ""])
            return [*report, *review, ("Merge", merge)]
        case RunState.DONE:
            return report
        case RunState.RUNNING:
            return [("Follow", f"crewline log {view.id} --follow")]
        case RunState.FAILED | RunState.CANCELLED:
            return [("Look into it", f"crewline log {view.id}"), *report, *review]
    if any(item.fault or item.kind is ItemKind.BUDGET for item in view.waiting):
        return []
    return [("Then" if view.waiting else "Go on", f"crewline resume {view.id}")]
