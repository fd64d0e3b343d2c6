"""Runs the base's tests and harness on the new code.

This catches a deleted, skipped or weakened test, and a rigged runner. It runs only if the change touches a
test or the harness. Files that `edits_tests` covers keep their new content.
"""

import re

from crewline.model.inventory import Inventory
from crewline.model.jobs import GateRun
from crewline.model.packages import NO_FOLDER
from crewline.model.proof import Hold, Objection
from crewline.model.text import some
from crewline.process.threads import blocking
from crewline.proof.edit_permission import may_edit_test
from crewline.proof.gates import log_of
from crewline.proof.subject import Subject

_NO_TESTS = re.compile(
    r"no tests ran|no tests? (files )?(found|specified|executed)|missing script|no rule to make target"
    r"|file or directory not found|start directory is not importable|could not find '"
    f"|{NO_FOLDER}",
    re.IGNORECASE,
)
_NEEDS_EDIT = "can't pass on the new code without being edited."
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
    """The red tests that neither `edits_tests` nor `tolerate_base_failures` covers."""
    tolerated = set(before.red) - {""} if before and subject.settings.tolerate_base_failures else set()
    return [name for name in ran.red if name not in tolerated and not may_edit_test(subject.trees, name)]


def _is_excused(subject: Subject, base_run: GateRun | None, run: GateRun) -> bool:
    """Whether a red run of the old tests is acceptable.

    The inventory rule then checks that the other tests ran.
    """
    before, ran = subject.runner.inventory(base_run), subject.runner.inventory(run)
    if run.exit_code is None:
        return False
    if not (ran and ran.cases):
        # The change adds the project's first tests, or had permission to move all existing ones.
        editable = subject.trees.editable_changes
        all_editable = editable and editable >= set(subject.trees.test_modules)
        return found_no_tests(run) and bool(found_no_tests(base_run) or all_editable)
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
        first = f"{some(names, 5)} passed before this change, but {_NEEDS_EDIT}"
    else:
        first = f"{some(names, 5)} {_NEEDS_EDIT}"
    text = (
        f"{first}\n"
        f"The gate ran without the change's edits to {some(sorted(subject.trees.base_versions))}.\n"
        "Make the code pass the tests as they were. If the task really changes what they expect, keep the "
        f"change and say why in your summary. It then needs a waiver.\n{run.tail}"
    )
    return Objection(
        source="the old-tests check",
        text=text.strip(),
        logs=log_of(run, "-old-tests"),
        hold=Hold.TESTS,
        about=names or [run.name],
    )
