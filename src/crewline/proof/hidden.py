"""Runs the hidden tests, which catch code that special-cases the visible tests.

An agent learns only the names of the hidden tests that fail. If all hidden tests passed before a task, they
must pass after it. One that has never passed must pass when the run's last task lands.
"""

import re

from crewline.model.errors import BadInput
from crewline.model.inventory import missing
from crewline.model.jobs import GateOutcome
from crewline.model.proof import Objection, Strength
from crewline.model.text import headline, some
from crewline.process.threads import blocking
from crewline.proof.subject import Runner, Subject, all_tests


async def hidden_tests_pass(subject: Subject) -> list[Objection]:
    if not subject.has_hidden_tests or (subject.left_out and not subject.settings.test_gates):
        return []
    runner, trees = subject.runner, subject.trees
    before = await runner.baseline(hidden=True)
    # Use the base's harness if the new code passes under it, so that the change can't affect how they run.
    old_tests_work = subject.old_outcome and not subject.old_outcome.red
    commit = await blocking(trees.old_tests_on_new_code) if old_tests_work else subject.candidate.commit
    now = await runner.gates("hidden", commit, subject.settings.test_gates, hidden=True)
    # A run with the base's visible tests can't serve as the baseline of the next task.
    if not old_tests_work:
        subject.hidden_outcome = now
    was_red, red = failures(runner, before, None), failures(runner, now, subject.outcome)
    passed, passes = all_tests(runner, before).passed, all_tests(runner, now).passed
    visible = all_tests(runner, await runner.baseline()).passed
    lost = [name for name in missing(missing(passed, visible), passes) if name]
    # A hidden test that has never passed may be waiting for a later task.
    all_must_pass = subject.is_last or not was_red
    if broken := (red if all_must_pass else []) or lost:
        return [Objection(source="the hidden tests", text=_objection_text(broken))]
    if red:
        subject.facts.append("Some hidden tests still fail. They must pass when the last task lands.")
    if missing(failures(runner, before, await runner.baseline()), red):
        subject.add_evidence(Strength.ASSERTION, "Hidden tests that failed before the change pass after it.")
    elif not red:
        subject.facts.append("The hidden tests pass.")
    return []


def check_collected(runner: Runner, visible: GateOutcome, hidden: GateOutcome) -> None:
    """Raise `BadInput` if no gate picks up the hidden tests, since they could then never fail."""
    without, with_them = all_tests(runner, visible).cases, all_tests(runner, hidden).cases
    if without and without == with_them and len(visible.red) == len(hidden.red):
        raise BadInput(
            "no test gate runs the hidden tests: the same tests ran with them as without. "
            "In the `hidden_tests` folder, give each file the path that it would have in the repository."
        )


def failures(runner: Runner, hidden: GateOutcome, visible: GateOutcome | None) -> list[str]:
    """The failures in the run with hidden tests that the run with only visible tests does not have."""
    known = all_tests(runner, visible).red if visible else []
    found = []
    for run in hidden.runs:
        ran = runner.inventory(run)
        if ran and ran.red:
            found += [name or f"a test of the gate {run.name}" for name in missing(ran.red, known)]
        elif not run.green or (visible and not ran and runner.inventory(visible.of(run.name))):
            found.append(f"the gate {run.name}")
    return found


def _objection_text(names: list[str]) -> str:
    # A parameter in a name would give away the very input to special-case.
    bare = sorted({headline(re.sub(r"\[.*", "", name), 120) for name in names})
    return (
        f"hidden tests fail: {some(bare, 20)}.\n"
        "You can't see them. Make the code right for every input that the task implies, not only those of "
        "the visible tests."
    )
