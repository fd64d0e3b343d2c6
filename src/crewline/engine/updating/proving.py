"""Proves an update's work against both sides of its merge."""

from crewline.engine.context import Cursor, Proven, Work
from crewline.engine.proving.gates import run_gates
from crewline.engine.proving.proofs import is_proven
from crewline.engine.proving.runner import RecordingRunner
from crewline.engine.rework.proof_check import run_fix_commands
from crewline.engine.rework.waivers import unwaived
from crewline.model import keys
from crewline.model.jobs import GateRun
from crewline.model.proof import Candidate, Objection, Proof
from crewline.model.updating import Merged
from crewline.process.threads import blocking
from crewline.proof.merging import MergeRules, MergeSide
from crewline.proof.prove import prove
from crewline.proof.subject import Subject


async def red_on_base(at: Cursor, onto: str) -> list[GateRun]:
    """Run the gates on the new base alone, and return the red ones. The outcome is also its baseline."""
    key, gates = at.begin("base"), at.run.settings.gates
    if not gates:
        return []
    outcome = await run_gates(at.run, key, None, onto, gates, purpose="on the new base alone")
    if not outcome.setup_failed:
        RecordingRunner(at.run, None, key, onto).keep_baseline(onto, outcome)
    return outcome.red


async def check_merge(at: Cursor, work: Work, merged: Merged, may_fix: bool = True) -> list[Objection]:
    """Prove the merge. With no objection, `work.proven` is the tree that the branch may get."""
    repo, commit = at.run.repo, work.commit
    tree, changed = await blocking(lambda: (repo.objects.tree_of(commit), repo.changed(work.base, commit)))
    candidate = Candidate(base=work.base, work=commit, commit=commit, tree=tree, changed=changed)
    if not is_proven(at, work, candidate):
        key = at.begin("proof")
        proof = await at.run.ledger.checkpoint(key, Proof, lambda: _proof(at, merged, candidate, key))
        work.proven = Proven(candidate, proof, at.run.frozen.gates_version)
    assert work.proven
    objections = work.proven.proof.objections
    if may_fix and await run_fix_commands(at, work, objections):
        return await check_merge(at, work, merged, may_fix=False)
    return await unwaived(at, work, objections)


async def _proof(at: Cursor, merged: Merged, candidate: Candidate, key: str) -> Proof:
    run = at.run
    onto = MergeSide(merged.name, merged.onto, RecordingRunner(run, None, key, merged.onto))
    branch = MergeSide(
        "the branch", merged.head, RecordingRunner(run, None, keys.under(key, "branch"), merged.head)
    )
    rules = MergeRules(merged, onto, branch, RecordingRunner(run, None, key, merged.fork))
    subject = Subject(
        run.repo,
        run.settings,
        candidate,
        onto.runner,
        task_files=run.frozen.task_files,
        edits_tests=at.edits_tests,
        permitted_edits=set(merged.conflicting_paths),
        has_hidden_tests=bool(run.frozen.hidden_tests),
    )
    proof = await prove(subject, rules.all)
    RecordingRunner(run, None, key, merged.onto).keep_proof(candidate.commit, proof)
    return proof
