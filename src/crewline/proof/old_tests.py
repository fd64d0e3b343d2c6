"""Old tests on new code: catches a deleted, skipped or weakened test, and a rigged runner."""

from crewline.model.jobs import GateRun
from crewline.model.proof import Hold, Objection
from crewline.model.text import some
from crewline.proof.gates import log_of
from crewline.proof.leave import has_leave
from crewline.proof.subject import Subject
from crewline.workspace.processes import blocking


async def old_tests_pass(subject: Subject) -> list[Objection]:
    trees = subject.trees
    if not (gates := await blocking(trees.gates_to_repeat)):
        return []
    commit = await blocking(trees.old_tests_on_new_code)
    subject.old_outcome = outcome = await subject.runner.gates("old-tests", commit, gates)
    found = [each for run in outcome.red if (each := await _objection(subject, run))]
    if not found:
        subject.facts.append(f"The new code also passes with {some(sorted(trees.put_back))} as before.")
    return found


async def _objection(subject: Subject, run: GateRun) -> Objection | None:
    ran = subject.runner.inventory(run)
    red = list(ran.red) if ran else []
    before = subject.inventory(await subject.runner.baseline(), run.name)
    if ran and run.exit_code is not None:
        tolerated = before.red if before and subject.settings.tolerate_base_failures else []
        red = [name for name in red if not (name and name in tolerated) and not has_leave(subject, name)]
        # A gate can be red with every test green, as when old tests alone miss a coverage goal.
        if not red and before and (ran.red or len(ran.passed) >= len(before.passed)):
            return None
    names = sorted({name for name in red if name})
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
