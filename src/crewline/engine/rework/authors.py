"""Calls an author until it says that it has finished, passing its questions on to a person."""

from crewline.engine.asking import Answered, Approved, Rejected, ask, ask_for_rounds
from crewline.engine.calls.retrying import call_role
from crewline.engine.context import Brief, Cursor, Result, Work
from crewline.engine.proving.candidates import merge_with_head
from crewline.engine.rework.rounds import MOST_WITHOUT_PROGRESS
from crewline.engine.rework.submodules import may_go_without, send_back_edits
from crewline.model.contracts import RESULTS, Draft, Interview, WorkResult
from crewline.model.decisions import Choice, Decision, ItemKind, Shown
from crewline.model.proof import Candidate
from crewline.workspace.submodule_edits import kept_edits


async def finished_result(at: Cursor, work: Work, brief: Brief) -> Result:
    """Call the role until it reports that it is done, and return that result."""
    role, idle_calls, said_before = brief.role.name, 0, len(at.guidance)
    model = RESULTS.get(brief.contract)  # None for a contract of the user's own, which has no statuses
    # Edits to submodules, which can't land: those not yet sent back to the author, and those that were.
    new_edits: dict[str, str] = {}
    refused_edits: dict[str, str] = {}
    commit_at_refusal = work.commit
    while True:
        if at.attempt.lacks_hand_commits and not at.in_arm:
            await _catch_up(at, work)
        before = work.commit
        outcome = await call_role(at, work, brief)
        new_edits |= kept_edits(at.run.repo, before, outcome.commit)
        reply = model.model_validate(outcome.result) if model else None
        summary = reply.summary if isinstance(reply, WorkResult) else ""
        work.summary = summary or work.summary
        if isinstance(reply, WorkResult) and not brief.only_file:
            work.proposed = work.proposed.updated(reply)
        match reply:
            case Interview(status="ask"):
                _ask_question(at, work, reply.question or "", reply.recommendation)
            case WorkResult(status="blocked") | Draft(status="blocked" | "ask"):
                _ask_question(
                    at, work, reply.question or summary or f"{role} is blocked, and gave no reason."
                )
            case WorkResult(status="progress") | Draft(status="progress"):
                work.conversations.pop(role, None)  # its context window is filling up
                idle_calls = idle_calls + 1 if outcome.commit == outcome.read else 0
                if idle_calls >= MOST_WITHOUT_PROGRESS:
                    text = f"{role} reported progress twice in a row, but changed nothing.\n{summary}"
                    ask_for_rounds(at, work, text)
                    idle_calls = 0
            case _ if new_edits:
                send_back_edits(at, work, new_edits)
                refused_edits |= new_edits
                new_edits, commit_at_refusal = {}, work.commit
            case _:
                has_reworked = work.commit != commit_at_refusal
                if refused_edits and not may_go_without(at, work, refused_edits, has_reworked):
                    continue
                result = Result.of(reply, outcome.result or {}, at.guidance[said_before:])
                at.history.drafts[at.first_pass, role] = result
                return result


async def _catch_up(at: Cursor, work: Work) -> None:
    """Merge the branch into the work. The proof finds any conflict markers that the author leaves."""
    key = at.begin("catch-up")
    merged = await at.run.ledger.checkpoint(key, Candidate, lambda: merge_with_head(at, work))
    work.move(at, merged.work, base=merged.base)
    at.attempt.lacks_hand_commits = False


def _ask_question(at: Cursor, work: Work, question: str, advice: str | None = None) -> None:
    text = f"{question}\nRecommended: {advice}" if advice else question
    with_yes = Decision(choice=Choice.ANSWER, text=advice) if advice else None
    match ask(at, work, ItemKind.QUESTION, text, Shown(recommendation=advice or None), with_yes):
        case Answered(said):
            at.guidance.append(f"Q: {text}\nA: {said}")
        case Rejected(reason):
            at.guidance.append(f"Q: {text}\nA: No. {reason}")
        case Approved():
            pass
