"""The `proof` check, also used by the merge queue: merge, prove, try the fix commands, seek a waiver."""

from crewline.engine.context import Cursor, Work
from crewline.engine.proving.candidates import merge_with_head
from crewline.engine.proving.gates import run_gates
from crewline.engine.proving.proofs import proof_of
from crewline.engine.rework.base_failures import failures_of_the_base
from crewline.engine.rework.doubts import with_new_doubts
from crewline.engine.rework.waivers import unwaived
from crewline.model.proof import Candidate, Cause, Objection, Proof
from crewline.model.settings import Gate
from crewline.model.text import some


async def check_proof(at: Cursor, work: Work, may_fix: bool = True) -> list[Objection]:
    key = at.begin_check("merge")
    candidate = await at.run.ledger.checkpoint(key, Candidate, lambda: merge_with_head(at, work))
    return await check_candidate(at, work, candidate, may_fix=may_fix)


async def check_candidate(
    at: Cursor, work: Work, candidate: Candidate, made: Proof | None = None, may_fix: bool = True
) -> list[Objection]:
    """Make the candidate the work, and prove it. With no objection, `work.proven` is what may land."""
    work.move(at, candidate.work, base=candidate.base)
    if candidate.conflicts:
        text = (
            f"the work conflicts with what landed meanwhile, in {some(candidate.conflicts, 50)}.\n"
            "The branch is merged in. Between conflict markers, the first side is the branch's."
        )
        # Each head is a separate source with its own rounds, since a new conflict is not a failure to resolve
        # the previous one.
        return [Objection(source=f"the merge with {candidate.base[:8]}", text=text, cause=Cause.CONFLICT)]
    proof = await proof_of(at, work, candidate, made)
    if may_fix and await run_fix_commands(at, work, proof.objections):
        return await check_proof(at, work, may_fix=False)
    if as_at_base := await failures_of_the_base(at, work, proof):
        return as_at_base
    return with_new_doubts(at, work, proof) or await unwaived(at, work, proof.objections)


async def run_fix_commands(at: Cursor, work: Work, objections: list[Objection]) -> bool:
    """Run the red gates' `fix` commands, which cost nothing. Returns whether they changed the work."""
    red = {each.gate for each in objections}
    fixers = [
        Gate(name=f"{gate.name} fix", run=gate.fix, tests=False, serial=gate.serial, dir=gate.dir)
        for gate in at.run.settings.gates
        if gate.fix and gate.name in red
    ]
    if not fixers:
        return False
    before = work.commit
    outcome = await run_gates(at.run, at.key("fix"), at.task_id, before, fixers, keep=True)
    # The exit code is ignored, since many fixers exit with 1 after fixing something.
    work.move(at, outcome.commit or before)
    return work.commit != before
