"""A true exit code: a green gate must have run its tests, and none of them may have failed."""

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
    """No person can waive these: the gate's exit code is not true."""
    found = []
    for gate in subject.settings.test_gates:
        run = subject.outcome and subject.outcome.of(gate.name)
        base_run = (await subject.runner.baseline()).of(gate.name)
        if run and run.green and (lie := await blocking(_lie, subject, gate.dir, base_run, run)):
            found.append(Objection(source=SOURCE, text=f"the gate {gate.name} exited 0, but {lie}"))
    return found


def _lie(subject: Subject, folder: str | None, base_run: GateRun | None, run: GateRun) -> str | None:
    before, now = (subject.runner.inventory(each) or Inventory() for each in (base_run, run))
    if before.from_report and not now.from_report:
        return "it wrote no whole report, as it did before this change. Something ends the runner early."
    # What a green base printed as failures is noise, such as a test's own output.
    if red := missing(now.red, before.red if base_run and base_run.green else []):
        return f"tests failed: {listed(red)}. Something hides the runner's exit code."
    # node:test counts a file that exits before its first test as one passing test.
    arrived = (without_package(name).rpartition("::")[2] for name in missing(now.passed, before.passed))
    files = [name for name in arrived if re.fullmatch(r"\w[\w./-]*\.[cm]?[jt]s", name)]
    files = [from_top(each, name) for name in files for each in {folder, None}]
    if idle := [
        path for path in files if _NODE_TEST.search(subject.trees.text(path, subject.candidate.commit))
    ]:
        return f"no test of {some(idle)} ran. Something ends the runner early."
    return None
