"""What a person should look at before reading the diff."""

from crewline.journal.state import RunView
from crewline.model.contracts import WorkResult
from crewline.model.criteria import Criterion, CriterionState
from crewline.model.proof import Proof
from crewline.model.states import Evidence
from crewline.model.text import headline, some
from crewline.reports.criteria import own_criteria
from crewline.reports.doubts import doubts_of
from crewline.runs.review.change import ChangedFile
from crewline.runs.review.rounds import Round

Concerns = dict[str, list[str]]
"""Sentences by heading, the most serious first."""


def of_run(view: RunView) -> Concerns:
    states = view.task_states()
    left = [id_ for id_, task in view.tasks.items() if not task.has_landed and id_ not in view.undelivered]
    named = some([f"{id_} ({states[id_][0]})" for id_ in left], 20)
    found = {"Not in this diff": [f"Tasks that have not landed: {named}."] if left else []}
    return found | {each.heading: each.texts for each in doubts_of(view)}


def of_task(view: RunView, id_: str) -> Concerns:
    task = view.tasks[id_]
    waivers = [text for text in view.warnings[: view.waivers] if text.startswith(f"{id_}: ")]
    warnings = [text for text in view.warnings[view.waivers :] if text.startswith(f"{id_}: ")]
    objections: list[str] = []
    if task.end and task.end.commit:
        evidence, untested = task.end.evidence, [*filter(None, [task.end.skipped]), *task.end.untested]
        states = enumerate((each.state for each in own_criteria(task)), start=1)
        if numbers := [str(number) for number, state in states if state is CriterionState.UNTESTED]:
            untested.insert(0, f"No test is known to show these criteria: {some(numbers)}.")
    elif id_ in view.proofs:
        proof = Proof.model_validate(view.proofs[id_])
        objections = [f"{each.source}: {headline(each.text, 600)}" for each in proof.objections]
        evidence, untested = None if objections else proof.evidence, proof.not_tested
        warnings += proof.reservations
    else:
        evidence, untested = None, ["This work has no proof yet."] if id_ in view.work else []
    weak = {Evidence.NONE: ["No gate was run."], Evidence.CHECKED: ["No test shows that the change works."]}
    return {
        "Failed its proof": objections,
        "Waivers": waivers,
        "Weak evidence": weak.get(evidence, []) if evidence else [],
        "Not tested": untested,
        "Warnings": warnings,
    }


def of_files(files: list[ChangedFile]) -> dict[str, list[ChangedFile]]:
    return {
        "Protected files": [each for each in files if each.is_protected],
        "Existing tests that were edited or deleted": [each for each in files if each.is_edited_test],
    }


def criteria_of(view: RunView, id_: str, rounds: list[Round]) -> list[Criterion]:
    """The task's criteria. Until it lands they have no result, only the tests that its developer named."""
    task = view.tasks[id_]
    criteria = own_criteria(task)
    if task.has_landed or not rounds:
        return criteria
    named = WorkResult.model_validate({"status": "done", "tests": rounds[-1].named_tests}).tests
    return [
        Criterion(text=each.text, tests=named.get(str(n), [])) for n, each in enumerate(criteria, start=1)
    ]
