"""The workflow language's only loop: a role works until its checks pass."""

from dataclasses import replace

from crewline.engine.context import Assignment, Brief, Cursor, Result, Work
from crewline.engine.rework.authors import finished_result
from crewline.engine.rework.checks import changed_files, run_check
from crewline.engine.rework.planning import check_covers, check_plan
from crewline.engine.rework.rounds import note_objection, send_back
from crewline.engine.rework.saving import save_result
from crewline.engine.signals import MissedNote
from crewline.model.checks import AgentCheck, Check, CheckBase, CoversCheck, GateCheck
from crewline.model.contracts import Contract
from crewline.model.mentions import files_named
from crewline.model.proof import Objection


async def work_until(at: Cursor, work: Work, assignment: Assignment) -> Result:
    own, unfinished = assignment.brief, at.attempt.unfinished
    at_hand = _result_at_hand(at, work, assignment)
    result, briefs = (Result(), [own]) if at_hand is None else (at_hand, [])
    while True:
        before, is_rework = _content(work, own, result), bool(briefs and at.history.objections)
        unfinished.result = None
        for brief in briefs:
            latest = await finished_result(at, work, brief)
            if brief is own:
                result = latest
                await save_result(at, work, assignment.save, result)
            else:  # a mender's summary of one file does not describe the whole change
                work.summary = result.summary or work.summary
        stood_still = is_rework and _content(work, own, result) == before
        work.rounds.note_progress(stood_still)
        if stood_still:  # a clean context may find another way
            work.conversations.clear()
        unfinished.result = result
        check, objections = await _first_objections(at, work, assignment, result)
        if not objections:
            break
        send_back(at, work, objections)
        briefs = await _menders(at, work, check, own)
    # The same reviewer gets a full set of rounds for the next step's document.
    for check, _ in assignment.checks:
        if isinstance(check, AgentCheck):
            work.rounds.sent_back.pop(check.agent, None)
    at.history.objections, work.findings, work.reviewed = [], {}, {}
    if at.task and own.contract == Contract.WORK and result.fields:
        work.step_summaries.append(work.summary)
    return result


def _result_at_hand(at: Cursor, work: Work, assignment: Assignment) -> Result | None:
    """A result that can be checked without calling the author first, if there is one."""
    unfinished = at.attempt.unfinished
    is_resumed, unfinished.is_resumed = unfinished.is_resumed, False
    if at.attempt.is_given and assignment.brief.contract == Contract.WORK and not at.history.objections:
        return Result({"status": "done", "summary": work.summary})
    if is_resumed and unfinished.result is not None:
        return unfinished.result
    return Result() if assignment.check_first and not at.history.objections else None


def _content(work: Work, brief: Brief, result: Result) -> tuple[str, object]:
    """What a round must change to count as progress. A developer's new summary does not count."""
    if brief.contract == Contract.WORK:
        return work.commit, None
    return work.commit, dict(result.fields) if result.text is None else result.text


async def _first_objections(
    at: Cursor, work: Work, assignment: Assignment, result: Result
) -> tuple[Check | None, list[Objection]]:
    """Run the checks in order. Returns the first that fails, and its objections."""
    is_plan = assignment.brief.contract == Contract.PLAN and result.fields
    if is_plan and (objections := check_plan(result, at.run.progress.landed)):
        return None, objections
    for check, check_at in assignment.checks:
        text = result.text
        check_at = replace(check_at, author=assignment.brief.role.name)
        try:
            if objections := await run_check(check_at, work, check, assignment.brief, result):
                return check, objections
        except MissedNote:
            return None, [note_objection(work)]
        if result.text != text:
            await take_edit(at, work, assignment, result)
    return None, []


async def take_edit(at: Cursor, work: Work, assignment: Assignment, result: Result) -> None:
    """Save a result that a person has edited.

    A criterion that the edit leaves uncovered is only a warning.
    """
    await save_result(at, work, assignment.save, result)
    for check, _ in assignment.checks:
        for gap in check_covers(at, check.covers, result) if isinstance(check, CoversCheck) else []:
            at.run.ledger.warn(f"in the plan as a person edited it, {gap.text}")


async def _menders(at: Cursor, work: Work, check: Check | None, own: Brief) -> list[Brief]:
    """The briefs of the calls that should fix this check's objections."""
    mender = check.mend if isinstance(check, CheckBase) else None
    brief = Brief.for_author(at.run.crew.roles[mender]) if mender and mender != own.role.name else own
    if not (isinstance(check, GateCheck) and check.per_file):
        return [brief]
    logs = [at.run.state.journal.get(log) for each in at.history.objections for log in each.logs.values()]
    files = files_named("\n".join(logs), await changed_files(at, work))
    return [replace(brief, only_file=path) for path in files] or [brief]
