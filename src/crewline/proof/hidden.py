"""Hidden tests catch code that special-cases the visible ones. Only their names come back."""

import re

from crewline.model.errors import BadInput
from crewline.model.inventory import Inventory, missing, pooled
from crewline.model.jobs import GateOutcome
from crewline.model.proof import Objection, Strength
from crewline.model.text import headline, some
from crewline.process.threads import blocking
from crewline.proof.subject import Runner, Subject


async def hidden_tests_pass(subject: Subject) -> list[Objection]:
    if not subject.has_hidden_tests or (subject.left_out and not subject.settings.test_gates):
        return []
    runner, trees = subject.runner, subject.trees
    before = await runner.baseline(hidden=True)
    # Under the base's harness, where that works, so that the change has no say in how they run.
    is_sound = subject.old_outcome and not subject.old_outcome.red
    commit = await blocking(trees.old_tests_on_new_code) if is_sound else subject.candidate.commit
    now = await runner.gates("hidden", commit, subject.settings.test_gates, hidden=True)
    if not is_sound:  # else it ran visible tests that the next task's base may not have
        subject.hidden_outcome = now
    was_red, red = failures(runner, before, None), failures(runner, now, subject.outcome)
    passed, passes = _all(runner, before).passed, _all(runner, now).passed
    visible = _all(runner, await runner.baseline()).passed
    lost = [name for name in missing(missing(passed, visible), passes) if name]
    # One that has never passed may be waiting for a later task.
    if broken := (red if subject.is_last or not was_red else []) or lost:
        return [Objection(source="the hidden tests", text=_finding(broken))]
    if red:
        subject.facts.append("Some hidden tests still fail. They must pass when the last task lands.")
    if missing(failures(runner, before, await runner.baseline()), red):
        subject.shown(Strength.ASSERTION, "Hidden tests that failed before the change pass after it.")
    elif not red:
        subject.facts.append("The hidden tests pass.")
    return []


def check_collected(runner: Runner, visible: GateOutcome, hidden: GateOutcome) -> None:
    """Hidden tests that no gate picks up would pass for ever."""
    without, with_them = _all(runner, visible).cases, _all(runner, hidden).cases
    if without and without == with_them and len(visible.red) == len(hidden.red):
        raise BadInput(
            "no test gate runs the hidden tests: the same tests ran with them as without. "
            "Name and place them in their folder as they would be in the repository."
        )


def failures(runner: Runner, hidden: GateOutcome, visible: GateOutcome | None) -> list[str]:
    """Those that the visible tests don't account for."""
    known = _all(runner, visible).red if visible else []
    found = []
    for run in hidden.runs:
        ran = runner.inventory(run)
        if ran and ran.red:
            found += [name or f"a test of the gate {run.name}" for name in missing(ran.red, known)]
        elif not run.green or (visible and not ran and runner.inventory(visible.of(run.name))):
            found.append(f"the gate {run.name}")
    return found


def _all(runner: Runner, outcome: GateOutcome) -> Inventory:
    return pooled(map(runner.inventory, outcome.runs))


def _finding(names: list[str]) -> str:
    # A parameter in a name would give away the very input to special-case.
    bare = sorted({headline(re.sub(r"\[.*", "", name), 120) for name in names})
    return (
        f"hidden tests fail: {some(bare, 20)}.\n"
        "You can't see them. Make the code right for every input that the task implies, not only those of "
        "the visible tests."
    )
