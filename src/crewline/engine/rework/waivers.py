"""Objections that honest work can meet too. The author is told once; then someone else decides."""

import re

from crewline.engine.asking import Answered, Approved, Rejected, ask
from crewline.engine.calls.prompts import template
from crewline.engine.context import Brief, Cursor, Work
from crewline.engine.rework.futile import is_declared
from crewline.engine.rework.reviews import serious_findings
from crewline.engine.signals import Returned
from crewline.git.repository import Repository
from crewline.model.base import digest
from crewline.model.contracts import Contract
from crewline.model.decisions import ItemKind
from crewline.model.proof import Hold, Objection
from crewline.model.syntax.templates import render
from crewline.model.text import headline
from crewline.process.threads import blocking


async def unwaived(at: Cursor, work: Work, objections: list[Objection]) -> list[Objection]:
    """The objections that stand. A waiver covers all of them or none."""
    waivers, settings = work.waivers, at.run.settings
    waivers.in_use = None
    undeclared = [each for each in objections if each.hold and not is_declared(at, work, each)]
    unheard = {each.source for each in undeclared} - waivers.warned_checks
    waivers.warned_checks |= unheard
    can_be_waived = objections and all(each.hold for each in objections)
    if not can_be_waived or (unheard and settings.limits.fix_rounds):
        return objections
    covered = await blocking(_covered, at.run.repo, work, objections)
    if covered not in waivers.granted:
        found = "\n".join(headline(each.text, 1000) for each in objections)
        only_tests = all(each.hold is Hold.TESTS for each in objections)
        if settings.test_changes == "review" and only_tests and not at.needs_person:
            who, refusal = settings.test_change_reviewer, await _ask_reviewer(at, work, found)
        else:
            who, refusal = "a person", _ask_person(at, work, found)
        if refusal:
            return [refusal]
        waivers.granted[covered] = f"{at.task_id or at.step}: waived by {who}: {' '.join(found.splitlines())}"
    waivers.in_use = waivers.granted[covered]
    return []


def _covered(repo: Repository, work: Work, objections: list[Objection]) -> str:
    """A digest of the objections and the changed lines, wherever other tasks have since moved those."""
    patch = repo.diff(work.base, work.commit, "-U0", "--binary")
    lines = re.sub(r"^(index |@@ ).*", "", patch, flags=re.MULTILINE)
    return digest(lines, *(word for each in objections for word in (each.source, *each.about)))


def _ask_person(at: Cursor, work: Work, found: str) -> Objection | None:
    change = at.run.repo.diff(work.base, work.commit, "--stat=100,,30").rstrip()
    text = f"{found}\nIts author says: {headline(work.summary, 600) or 'nothing'}\n{change}"
    match ask(at, work, ItemKind.WAIVER, text):
        case Approved():
            return None
        case Answered(said) | Rejected(said):
            at.guidance.append(said)
            return Objection.of_person(f"a person did not waive this: {found}\nThey said: {said}")


async def _ask_reviewer(at: Cursor, work: Work, found: str) -> Objection | None:
    role = at.run.crew.roles[at.run.settings.test_change_reviewer]
    brief = Brief(role, Contract.REVIEW, render(template("test-changes"), {"found": found}), reviewing=True)
    try:
        reasons = "\n".join(map(str, await serious_findings(at, work, brief)))
    except Returned as returned:
        return Objection.rejection(str(returned))
    text = f"{role.name} did not accept this: {found}\n{reasons}"
    return Objection(source=role.name, text=text) if reasons else None
