"""Old tests on new code: catches a deleted, skipped or weakened test, and a rigged runner."""

import re

from crewline.model.inventory import Inventory
from crewline.model.jobs import GateRun
from crewline.model.packages import NO_FOLDER
from crewline.model.proof import Hold, Objection
from crewline.model.text import some
from crewline.process.threads import blocking
from crewline.proof.gates import log_of
from crewline.proof.leave import has_leave
from crewline.proof.subject import Subject

_NO_TESTS = re.compile(
    r"no tests ran|no tests? (files )?(found|specified|executed)|missing script|no rule to make target"
    r"|file or directory not found|start directory is not importable|could not find '"
    f"|{NO_FOLDER}",
    re.IGNORECASE,
)
_COVERAGE_GOAL = re.compile(r"coverage.*(not reached|not me+t|less than|below|threshold)", re.IGNORECASE)


async def old_tests_pass(subject: Subject) -> list[Objection]:
    trees = subject.trees
    if not (gates := await blocking(trees.gates_to_repeat)):
        return []
    commit = await blocking(trees.old_tests_on_new_code)
    subject.old_outcome = outcome = await subject.runner.gates("old-tests", commit, gates)
    baseline = await subject.runner.baseline()
    found = [
        each
        for run in outcome.red
        if (each := await blocking(_objection, subject, baseline.of(run.name), run))
    ]
    if not outcome.red:
        subject.facts.append("The new code also passes the tests and their harness as they were before.")
    return found


def found_no_tests(run: GateRun | None) -> bool:
    return bool(run and _NO_TESTS.search(run.tail))


def unexcused(subject: Subject, before: Inventory | None, ran: Inventory) -> list[str]:
    """The red tests that have no leave, and are not tolerated."""
    tolerated = set(before.red) - {""} if before and subject.settings.tolerate_base_failures else set()
    return [name for name in ran.red if name not in tolerated and not has_leave(subject.trees, name)]


def _is_excused(subject: Subject, base_run: GateRun | None, run: GateRun) -> bool:
    """The inventory then sees to it that all other tests ran."""
    before, ran = subject.runner.inventory(base_run), subject.runner.inventory(run)
    if run.exit_code is None:
        return False
    if not (ran and ran.cases):
        # The change brings the first tests, or had leave to move all that there were.
        all_freed = subject.trees.freed and subject.trees.freed >= set(subject.trees.test_modules)
        return found_no_tests(run) and bool(found_no_tests(base_run) or all_freed)
    if ran.red:
        return not unexcused(subject, before, ran)
    # A gate can be red with every test green, as when old tests alone miss a coverage goal.
    return bool(_COVERAGE_GOAL.search(run.tail))


def _objection(subject: Subject, base_run: GateRun | None, run: GateRun) -> Objection | None:
    if _is_excused(subject, base_run, run):
        return None
    before, ran = subject.runner.inventory(base_run), subject.runner.inventory(run)
    names = sorted(set(unexcused(subject, before, ran or Inventory())) - {""})
    if not names:
        first = f"the gate {run.name} {run.verdict} with the tests as they were before this change."
    elif before and not set(names) & set(before.red):
        first = f"{some(names, 5)} passed before this change, and can't pass on its code unaltered."
    else:
        first = f"{some(names, 5)} can't pass on this change's code unaltered."
    text = (
        f"{first}\nIt was run with the base's {some(sorted(subject.trees.put_back))}.\n"
        "Make the code pass the tests as they were. If the task really changes what they expect, keep the "
        f"change and say why, and it will be decided on.\n{run.tail}"
    )
    return Objection(
        source="the old-tests check",
        text=text.strip(),
        logs=log_of(run, "-old-tests"),
        hold=Hold.TESTS,
        about=names or [run.name],
    )
