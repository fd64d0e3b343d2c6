"""New tests on old code: does anything tell the change from no change?"""

from crewline.model.inventory import Ending, missing
from crewline.model.jobs import GateRun
from crewline.model.proof import Hold, Objection, Strength
from crewline.model.settings import Tier
from crewline.model.text import some
from crewline.process.threads import blocking
from crewline.proof.subject import Subject


async def change_is_noticed(subject: Subject) -> list[Objection]:
    if subject.strength < Strength.ASSERTION:
        await _cross(subject)
    if subject.strength is Strength.NONE and subject.outcome:
        subject.facts.append("No test fails without the change, so none shows that it works.")
    if subject.strength >= Strength.ASSERTION or not (subject.task and subject.task.tier is Tier.CRITICAL):
        return []
    text = (
        "this task is critical, and no assertion, `verify` or hidden test fails without the change.\n"
        "Add a test that runs on the old code and fails there on an assertion, not on an import."
    )
    return [Objection(source="the evidence check", text=text, hold=Hold.OTHER)]


async def _cross(subject: Subject) -> None:
    trees, tests = subject.trees, subject.settings.test_gates
    if not (tests or subject.verify):
        return
    written, has_code = await blocking(
        lambda: (any(change.new for change in trees.tests), len(trees.changes) > len(trees.tests))
    )
    baseline = await subject.runner.baseline() if tests else None
    for run in baseline.red if baseline and not baseline.setup_failed else []:
        now = subject.outcome and subject.outcome.of(run.name)
        if now and now.green and any(gate.name == run.name for gate in tests):
            subject.shown(Strength.LOADING, f"The gate {run.name} was red before the change.")
    if not (gates := [*(tests if written and has_code else []), *subject.verify]):
        return
    commit = await blocking(trees.new_tests_on_old_code) if has_code else subject.candidate.base
    outcome = await subject.runner.gates("new-tests", commit, gates)
    for run in [] if outcome.setup_failed else outcome.red:
        _grade(subject, run)


def _grade(subject: Subject, run: GateRun) -> None:
    if any(gate.name == run.name for gate in subject.verify):
        subject.shown(Strength.ASSERTION, "`verify` fails without the change.")
        return
    old, now = subject.runner.inventory(run), subject.inventory(subject.outcome, run.name)
    still_red = now.red if now else []
    if failed := missing(old.named(Ending.FAILED), still_red) if old else []:
        names = some([name for name in failed if name]) or "A test"
        subject.shown(Strength.ASSERTION, f"{names} failed on an assertion without the change.")
    elif not old or missing(old.red, still_red):
        how = "only on loading or on a missing name" if old else "for a reason that it does not report"
        subject.shown(Strength.LOADING, f"The gate {run.name} fails without the change, {how}.")
