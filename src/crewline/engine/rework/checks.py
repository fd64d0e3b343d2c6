"""Runs the checks of a step's `until`."""

from crewline.engine.asking import Answered, Approved, Rejected, ask_approval
from crewline.engine.calls.following import follow_updates
from crewline.engine.context import Brief, Cursor, Result, Work
from crewline.engine.proving.gates import run_gates
from crewline.engine.rework.planning import check_covers, check_criteria
from crewline.engine.rework.proof_check import check_proof, run_fix_commands
from crewline.engine.rework.reviewers import reviewers_of
from crewline.engine.rework.reviews import check_reviews
from crewline.model.checks import AgentCheck, ApproveCheck, Check, CoversCheck, GateCheck, RunCheck, SizeCheck
from crewline.model.proof import Objection
from crewline.model.settings import Gate
from crewline.process.threads import blocking
from crewline.proof.gate_paths import covering
from crewline.proof.gates import red_gates


async def run_check(at: Cursor, work: Work, check: Check, asked: Brief, result: Result) -> list[Objection]:
    """Run one check, and return its objections. A person's edit, or what `covers` adds, changes `result`."""
    match check:
        case "proof":
            return await check_proof(at, work)
        case "reviews":
            return await check_reviews(at, work, await reviewers_of(at, work), asked, result)
        case "criteria":
            return check_criteria(result)
        case "red":
            return [] if at.attempt.is_given else await _check_red(at, work)
        case CoversCheck():
            return check_covers(at, check.covers, result)
        case SizeCheck():
            return await blocking(_check_size, at, work, check.max_lines)
        case AgentCheck():
            since = check.since and at.render(check.since)
            return await check_reviews(at, work, [check.agent], asked, result, since)
        case GateCheck():
            gates = [gate for gate in at.run.settings.gates if check.takes(gate.name)]
            if at.task and any(gate.paths for gate in gates):
                gates = covering(gates, await changed_files(at, work))
            return await _check_gates(at, work, gates)
        case RunCheck():
            gate = Gate(name=f"{at.step}-check", run=at.fill(check.run))
            stdin = at.render(check.stdin, result=result.fields, changed=await changed_files(at, work))
            return await _check_gates(at, work, [gate], stdin)
        case ApproveCheck():
            changed = await changed_files(at, work)
            text = at.render(check.approve, result=result.fields, changed=changed)
            if not (text.strip() or changed):  # there is nothing to approve
                return []
            return check_approval(at, work, text, result, check.expires_s)


async def changed_files(at: Cursor, work: Work) -> list[str]:
    return await blocking(at.run.repo.changed, work.base, work.commit)


def check_approval(
    at: Cursor, work: Work, text: str, result: Result, expires_s: float | None = None
) -> list[Objection]:
    match ask_approval(at, work, text, result.shown().model_copy(update={"expires_s": expires_s})):
        case Approved(edit):
            if edit is not None:
                result.edit(edit, at.run.progress.landed)
            return []
        case Rejected(reason) | Answered(reason):
            at.guidance.append(reason)
            return [Objection.rejection(reason)]


async def _check_gates(at: Cursor, work: Work, gates: list[Gate], stdin: str = "") -> list[Objection]:
    """Run the gates. If any is red, try its `fix` command and run them again."""

    async def red() -> list[Objection]:
        key = at.begin_check("gates")
        await follow_updates(at, work, key)
        outcome = await run_gates(at.run, key, at.task_id, work.commit, gates, stdin=stdin)
        return red_gates(outcome, gates)

    objections = await red() if gates else []
    return await red() if await run_fix_commands(at, work, objections) else objections


async def _check_red(at: Cursor, work: Work) -> list[Objection]:
    """Check that the tests that were written first fail. They are then pinned, so the code must fit them."""
    key = at.begin_check("red")
    gates, written = at.run.settings.test_gates, await changed_files(at, work)
    gates = covering(gates, written) or gates
    outcome = await run_gates(at.run, key, at.task_id, work.commit, gates)
    if outcome.setup_failed:
        return red_gates(outcome, gates)
    if not written or (gates and not outcome.red):
        text = "no new test fails. Write tests of what is asked, which fail until it has been built."
        return [Objection(source="the tests-first check", text=text)]
    work.files.pinned.update(written)
    return []


def _check_size(at: Cursor, work: Work, most: int) -> list[Objection]:
    added = sum(line.is_added for line in work.edited_lines(at.run))
    text = f"it adds {added} lines, and the limit is {most}. Keep only what will still matter in a year."
    return [Objection(source="the size check", text=text)] if added > most else []
