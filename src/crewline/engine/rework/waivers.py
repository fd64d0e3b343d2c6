"""Handles objections that honest work can meet too, such as an edited test.

The work goes back to its author once. After that a person or a reviewer decides whether to waive them.
"""

import re

from crewline.engine.asking import Answered, Approved, Rejected, ask
from crewline.engine.calls.prompts import template
from crewline.engine.context import Brief, Cursor, Work
from crewline.engine.rework.reviews import serious_findings
from crewline.engine.signals import Returned
from crewline.git.repository import Repository
from crewline.model.base import digest
from crewline.model.contracts import Contract
from crewline.model.decisions import ItemKind
from crewline.model.inventory import title_of
from crewline.model.proof import Hold, Objection
from crewline.model.syntax.templates import render
from crewline.model.text import headline
from crewline.process.threads import blocking


async def unwaived(at: Cursor, work: Work, objections: list[Objection]) -> list[Objection]:
    """The objections that remain after seeking a waiver. A waiver covers all of them or none."""
    waivers, settings = work.waivers, at.run.settings
    waivers.in_use = None
    undeclared = [each for each in objections if each.hold and not _is_declared(at, work, each)]
    new_sources = {each.source for each in undeclared} - waivers.warned_checks
    waivers.warned_checks |= new_sources
    can_be_waived = objections and all(each.hold for each in objections)
    if not can_be_waived or (new_sources and settings.limits.fix_rounds):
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


def _is_declared(at: Cursor, work: Work, objection: Objection) -> bool:
    """Whether the author's summary names each changed test. Sending the work back would then add nothing."""
    if not at.run.frozen.skips_futile_calls or objection.hold is not Hold.TESTS or not objection.about:
        return False
    gates = {gate.name for gate in at.run.settings.gates}  # a gate's name stands in for unnamed tests
    titles = [title_of(name) for name in objection.about]
    is_named = all(each and re.search(rf"(?<!\w){re.escape(each)}(?!\w)", work.summary) for each in titles)
    return is_named and not gates.intersection(objection.about)


def _covered(repo: Repository, work: Work, objections: list[Objection]) -> str:
    """A digest of what a waiver covers. It ignores line numbers, which other tasks' changes can shift."""
    patch = repo.diff(work.base, work.commit, "-U0", "--binary")
    lines = re.sub(r"^(index |@@ ).*", "", patch, flags=re.MULTILINE)
    return digest(lines, *(word for each in objections for word in (each.source, *each.about)))


def _ask_person(at: Cursor, work: Work, found: str) -> Objection | None:
    change = at.run.repo.diff(work.base, work.commit, "--stat=100,,30").rstrip()
    text = f"{found}\nThe agent says: {headline(work.summary, 600) or 'nothing'}\n{change}"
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
