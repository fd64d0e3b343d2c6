"""What a person should check before trusting a run: what was left out, waived or only weakly proven."""

from collections import defaultdict
from dataclasses import dataclass

from crewline.journal.state import RunView
from crewline.model.criteria import CriterionState
from crewline.model.states import Evidence
from crewline.model.text import some
from crewline.reports.advice import task_command
from crewline.reports.criteria import own_criteria
from crewline.reports.needs import can_retry

_WEAK = {
    Evidence.NONE: "no gate was run",
    Evidence.CHECKED: "the gates pass, but no test shows that the change works",
}


@dataclass(frozen=True)
class Doubts:
    """All the doubts of one kind."""

    heading: str
    """Heads the whole list, in a report."""
    label: str
    """Comes before each text, where texts are shown on lines of their own."""
    texts: list[str]
    """A text about tasks starts with their ids, by which the board picks those for a task's page."""


def doubts_of(view: RunView) -> list[Doubts]:
    """The run's doubts by kind, the most serious first. Empty kinds are left out."""
    waivers, others = view.warnings[: view.waivers], view.warnings[view.waivers :]
    shown_above = {*view.degraded, *view.undelivered.values()}
    kinds = [
        Doubts("Not delivered", "skipped", _undelivered(view)),
        Doubts("Degraded", "degraded", view.degraded),
        Doubts("Waivers", "waiver", waivers),
        Doubts("Changed tests", "changed tests", _changed_tests(view)),
        Doubts("Weak evidence", "weak evidence", _weak_evidence(view)),
        Doubts("Not tested", "not tested", _not_tested(view)),
        Doubts("Warnings", "warning", [each for each in others if each not in shown_above]),
    ]
    return [each for each in kinds if each.texts]


def _undelivered(view: RunView) -> list[str]:
    return [
        f"{text} To run it after all: {task_command(view, 'retry', id_)}"
        if can_retry(view, view.tasks[id_])
        else text
        for id_, text in view.undelivered.items()
    ]


def _changed_tests(view: RunView) -> list[str]:
    """Tests that were edited with permission. Other edits needed a waiver, and are listed there."""
    return [
        f"{id_} had permission to change existing tests, and edited {some(end.edited_tests)}."
        for id_, end in view.ended_tasks.items()
        if end.edited_tests
    ]


def _weak_evidence(view: RunView) -> list[str]:
    texts = []
    for evidence, meaning in _WEAK.items():
        if ids := [id_ for id_, end in view.ended_tasks.items() if end.commit and end.evidence is evidence]:
            texts.append(f"{some(ids, 20)} ({evidence}): {meaning}.")
    return texts


def _not_tested(view: RunView) -> list[str]:
    """Skipped tests, criteria with no test, and lines that no test ran. Tasks with the same text share it."""
    landed = [end for end in view.ended_tasks.values() if end.commit]
    # Every proof runs all the tests, so the last one says what the branch skips.
    texts = [end.skipped for end in landed[-1:] if end.skipped]
    tasks_by_text = defaultdict[str, list[str]](list)
    for end in landed:
        states = [each.state for each in own_criteria(view.tasks[end.task])]
        if numbers := [str(n) for n, state in enumerate(states, start=1) if state is CriterionState.UNTESTED]:
            which = f"{'criteria' if numbers[1:] else 'criterion'} {some(numbers)}"
            which = "the criteria" if len(numbers) == len(states) else which
            tasks_by_text[f"No test is known to show {which}."].append(end.task)
        for text in end.untested:
            tasks_by_text[text].append(end.task)
    return texts + [f"{some(ids, 20)}: {text}" for text, ids in tasks_by_text.items()]
