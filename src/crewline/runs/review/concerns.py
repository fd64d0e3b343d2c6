"""What deserves a person's eye before the diff does."""

from crewline.journal.state import RunView
from crewline.model.contracts import WorkResult
from crewline.model.criteria import Criterion, CriterionState
from crewline.model.proof import Proof
from crewline.model.states import Evidence
from crewline.model.text import headline, some
from crewline.reports.criteria import own_criteria
from crewline.reports.doubts import doubts_of
from crewline.runs.review.change import File
from crewline.runs.review.rounds import Round

Concerns = dict[str, list[str]]
"""Sentences by heading, the gravest first."""


def of_run(view: RunView) -> Concerns:
    states = view.task_states()
    left = [id_ for id_, task in view.tasks.items() if not task.has_landed and id_ not in view.undelivered]
    named = some([f"{id_} ({states[id_][0]})" for id_ in left], 20)
    found = {"Not in this diff": [f"Tasks that have not landed: {named}."] if left else []}
    return found | {each.heading: each.texts for each in doubts_of(view)}


def of_task(view: RunView, id_: str) -> Concerns:
    task = view.tasks[id_]
    own = [(at < view.waivers, text) for at, text in enumerate(view.warnings) if text.startswith(f"{id_}: ")]
    warnings = [text for is_waiver, text in own if not is_waiver]
    held: list[str] = []
    if task.end and task.end.commit:
        evidence, untested = task.end.evidence, [*filter(None, [task.end.skipped]), *task.end.untested]
        states = enumerate((each.state for each in own_criteria(task)), start=1)
        if numbers := [str(number) for number, state in states if state is CriterionState.UNTESTED]:
            untested.insert(0, f"No test is known to show these criteria: {some(numbers)}.")
    elif id_ in view.proofs:
        proof = Proof.model_validate(view.proofs[id_])
        held = [f"{each.source}: {headline(each.text, 600)}" for each in proof.objections]
        evidence, untested = None if held else proof.evidence, proof.not_tested
        warnings += proof.reservations
    else:
        evidence, untested = None, ["This work has no proof yet."] if id_ in view.work else []
    weak = {Evidence.NONE: ["No gate was run."], Evidence.CHECKED: ["No test shows that the change works."]}
    return {
        "Failed its proof": held,
        "Waivers": [text for is_waiver, text in own if is_waiver],
        "Weak evidence": weak.get(evidence, []) if evidence else [],
        "Not tested": untested,
        "Warnings": warnings,
    }


def of_files(files: list[File]) -> dict[str, list[File]]:
    return {
        "Protected files": [each for each in files if each.is_protected],
        "Existing tests that were edited or deleted": [each for each in files if each.is_edited_test],
    }


def criteria_of(view: RunView, id_: str, rounds: list[Round]) -> list[Criterion]:
    """Until a task lands, its criteria have only the tests that its developer named."""
    task = view.tasks[id_]
    criteria = own_criteria(task)
    if task.has_landed or not rounds:
        return criteria
    named = WorkResult.model_validate({"status": "done", "tests": rounds[-1].named_tests}).tests
    return [
        Criterion(text=each.text, tests=named.get(str(n), [])) for n, each in enumerate(criteria, start=1)
    ]
