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
class Advice:
    """One line of advice: a purpose, and alternative commands that serve it."""

    purpose: str
    commands: list[str]


def branch_of(view: RunView) -> str | None:
    """The run's branch. None for a run in a folder that is not a repository, where the user has no branch."""
    return None if view.started.is_of_a_snapshot else view.started.branch


def task_command(view: RunView, name: str, task: str, *options: str) -> str:
    """A command about one task, quoted for the shell. An id that looks like a flag goes after `--`."""
    words = [*options, "--", task] if task.startswith("-") else [task, *options]
    return shlex.join(["crewline", name, view.id, *words])


def can_continue(view: RunView) -> bool:
    """False once the run is cancelled, or has failed and begun to undo its effects."""
    return not (view.is_cancelled or view.state is RunState.CANCELLED or view.failing is not None)


def commands_to_decide(view: RunView, item: Item) -> list[str]:
    """The commands that decide a waiting item, the usual one first."""
    is_only_item = sum(each.task == item.task for each in view.waiting) == 1
    name = item.task if item.task and is_only_item and not item.task.startswith("-") else item.id
    target = f"{view.id} {shlex.quote(name)}"
    if item.fault:
        return [f"fix the cause, then: crewline resume {view.id}"]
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
    can_go_back = item.kind is ItemKind.APPROVAL and not item.no_author
    reason = ' --reason "…"' if can_go_back else ""  # with no reason, the work would fail
    return [first, *edit, *happened, f"crewline reject {target}{reason}"]


def advice_for(view: RunView, item: Item) -> list[Advice]:
    """Everything that a person can do about a waiting item."""
    if item.kind is not ItemKind.TAKEN:
        return [Advice("Decide", commands_to_decide(view, item)), *alternatives_to(view, item)]
    purposes = ("When your edits are ready", "To return the task without your edits", "To leave the task out")
    return [
        Advice(purpose, [each])
        for purpose, each in zip(purposes, commands_to_decide(view, item), strict=True)
    ]


def alternatives_to(view: RunView, item: Item) -> list[Advice]:
    """What a person can do about stuck work, other than answering or rejecting its item."""
    if item.kind is not ItemKind.STUCK or item.fault or item.in_doubt:
        return []
    if item.task is None:
        is_of_the_head = any(keys.is_in(key, keys.HEAD) for key, each in view.asked.items() if each == item)
        return [Advice("Or", [f'crewline add {view.id} "…"'])] if is_of_the_head and view.tasks else []
    take_or_skip = [task_command(view, name, item.task) for name in ("take", "skip")]
    if f"crewline resume {view.id} --current-crew" in item.text:
        # The gate was red before any change. The item says what to fix, and a stronger agent is no help.
        # The flag alone is no sign of that, since the advice on red CI names it too.
        pause = [Advice("Before a retry", [each]) for each in _pause_if_active(view)]
        return [*pause, Advice("Or", take_or_skip)]
    # A task that needs a person may be critical, which is above senior.
    stronger = [] if view.tasks[item.task].row.needs_person else ["--tier", "senior"]
    retry = task_command(view, "retry", item.task, *stronger)
    advice = [Advice("Or", [retry, *take_or_skip])]
    if item.text.startswith(("the gate ", "setup ")):
        advice.append(after_fixing_crew(view, item.task, "If the gate itself is wrong, fix it"))
    return advice


def after_fixing_crew(view: RunView, task: str | None, purpose: str) -> Advice:
    """Advice for a cause in `.ai/`: fix it there, retry, and have the run read the crew again."""
    retry = task_command(view, "retry", task) if task else f"crewline retry {view.id}"
    commands = [*_pause_if_active(view), retry, f"crewline resume {view.id} --current-crew"]
    return Advice(f"{purpose}, then", [" && ".join(commands)])


def _pause_if_active(view: RunView) -> list[str]:
    """An active run would spend the retry at once, with the crew that it has."""
    return [f"crewline pause {view.id}"] if view.live and not view.steering.is_paused else []


def next_steps(view: RunView, standing: Standing) -> list[tuple[str, str]]:
    """The commands that end a run's summary, each as a label and a command."""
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
            return [("See what happened", f"crewline log {view.id}"), *report, *review]
    if any(item.fault or item.kind is ItemKind.BUDGET for item in view.waiting):
        return []
    return [("Then" if view.waiting else "Continue", f"crewline resume {view.id}")]
