"""Objections that honest work can meet too. The author is told once; then someone else decides."""

import re

from crewline.engine.failures import call
from crewline.engine.prompts import Request, template
from crewline.engine.scope import Scope
from crewline.model.base import digest
from crewline.model.contracts import Contract, Review
from crewline.model.decisions import Choice, ItemKind
from crewline.model.proof import PERSON, Candidate, Hold, Objection
from crewline.model.syntax.templates import render
from crewline.model.text import headline
from crewline.process.threads import blocking


async def unwaived(scope: Scope, candidate: Candidate, objections: list[Objection]) -> list[Objection]:
    scope.waiver, settings = None, scope.run.settings
    untold = {each.source for each in objections if each.hold} - scope.told
    scope.told |= untold
    if not objections or not all(each.hold for each in objections) or (untold and settings.limits.fix_rounds):
        return objections
    binding = await blocking(_binding, scope, candidate, objections)
    if binding not in scope.waived:
        found = "\n".join(headline(each.text, 1000) for each in objections)
        is_reviewed = settings.test_changes == "review" and all(
            each.hold is Hold.TESTS for each in objections
        )
        if is_reviewed and not (scope.task and scope.task.needs_person):
            who, refusal = settings.test_change_reviewer, await _reviewer(scope, found)
        else:
            who, refusal = PERSON, _person(scope, candidate, found)
        if refusal:
            return [refusal]
        scope.waived[binding] = (
            f"{scope.task_id or scope.step}: waived by {who}: {' '.join(found.splitlines())}"
        )
    scope.waiver = scope.waived[binding]
    return []


def _binding(scope: Scope, candidate: Candidate, objections: list[Objection]) -> str:
    """The lines that change, wherever other tasks have since moved them; and what was found."""
    patch = scope.run.repo.diff(candidate.base, candidate.work, "-U0", "--binary")
    lines = re.sub(r"^(index |@@ ).*", "", patch, flags=re.MULTILINE)
    return digest(lines, *(word for each in objections for word in (each.source, *each.about)))


def _person(scope: Scope, candidate: Candidate, found: str) -> Objection | None:
    change = scope.run.repo.diff(candidate.base, candidate.work, "--stat=100,,30").rstrip()
    text = f"{found}\nIts author says: {headline(scope.summary, 600) or 'nothing'}\n{change}"
    decision = scope.ask(ItemKind.WAIVER, text)
    if decision.choice is Choice.APPROVE:
        return None
    scope.guidance.append(decision.text)
    return Objection(source=PERSON, text=f"a person did not waive this: {found}\nThey said: {decision.text}")


async def _reviewer(scope: Scope, found: str) -> Objection | None:
    role = scope.run.frozen.crew.roles[scope.run.settings.test_change_reviewer]
    request = Request(
        role, Contract.REVIEW, render(template("test-changes"), {"found": found}), reviewing=True
    )
    if serious := Review.model_validate((await call(scope, request)).result).serious:
        reasons = "\n".join(map(str, serious))
        return Objection(source=role.name, text=f"{role.name} did not accept this: {found}\n{reasons}")
    return None
