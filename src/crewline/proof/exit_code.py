"""Checks that a green test gate is truly green: its tests ran, and none of them failed."""

import re

from crewline.model.inventory import Inventory, missing
from crewline.model.jobs import GateRun
from crewline.model.packages import from_top, without_package
from crewline.model.proof import Objection
from crewline.model.text import some
from crewline.process.threads import blocking
from crewline.proof.inventory import SOURCE, listed
from crewline.proof.subject import Subject

_NODE_TEST = re.compile(r"node:test.*^(test|it|describe)\(", re.MULTILINE | re.DOTALL)


async def green_is_real(subject: Subject) -> list[Objection]:
    """Nobody can waive these objections, since no later result of such a gate could be trusted."""
    found = []
    for gate in subject.settings.test_gates:
        run = subject.outcome and subject.outcome.of(gate.name)
        base_run = (await subject.runner.baseline()).of(gate.name)
        if (
            run
            and run.green
            and (problem := await blocking(_contradiction, subject, gate.dir, base_run, run))
        ):
            found.append(Objection(source=SOURCE, text=f"the gate {gate.name} exited 0, but {problem}"))
    return found


def _contradiction(
    subject: Subject, folder: str | None, base_run: GateRun | None, run: GateRun
) -> str | None:
    """What contradicts the gate's exit code of 0, worded to follow "but". None if nothing does."""
    before, now = (subject.runner.inventory(each) or Inventory() for each in (base_run, run))
    if before.from_report and not now.from_report:
        return (
            "its JUnit report is missing or incomplete, though it was complete before this change.\n"
            "Find what ends the test runner early, and remove it."
        )
    # If a green base already printed these failures, they are only noise, such as a test's own output.
    if red := missing(now.red, before.red if base_run and base_run.green else []):
        return f"tests failed: {listed(red)}.\nFix those tests, and whatever hides the runner's exit code."
    # node:test counts a file that exits before its first test as one passing test.
    new_names = (without_package(name).rpartition("::")[2] for name in missing(now.passed, before.passed))
    files = [name for name in new_names if re.fullmatch(r"\w[\w./-]*\.[cm]?[jt]s", name)]
    files = [from_top(each, name) for name in files for each in {folder, None}]
    if idle := [path for path in files if _NODE_TEST.search(subject.trees.new_text(path))]:
        return f"no test of {some(idle)} ran.\nFind what ends the test runner early, and remove it."
    return None
