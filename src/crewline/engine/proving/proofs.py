"""Proves a candidate, or reuses its last proof."""

from functools import partial

from crewline.engine.context import Cursor, Entry, Proven, Run, Work
from crewline.engine.proving.base import is_base_remembered, outcome_at_base
from crewline.engine.proving.runner import RecordingRunner
from crewline.model import keys
from crewline.model.jobs import GateOutcome
from crewline.model.proof import Candidate, Hold, Proof
from crewline.proof.prove import prove
from crewline.proof.subject import Subject


def is_proven(at: Cursor, work: Work, candidate: Candidate) -> bool:
    """Whether the last proof can be reused: it has the same tree and gates, and only waivable objections."""
    if not work.proven or work.proven.gates_version != at.run.frozen.gates_version:
        return False
    last = work.proven.proof
    is_same = (last.base, last.tree) == (candidate.base, candidate.tree)
    return is_same and all(each.hold for each in last.objections)


async def proof_of(at: Cursor, work: Work, candidate: Candidate, made: Proof | None = None) -> Proof:
    """The candidate's proof, as a checkpoint. `made` is one that was made during a wait in the queue."""
    key = at.key("proof")
    if work.proven and is_proven(at, work, candidate):
        proof = work.proven.proof
    else:
        gates = keys.under(key, "gates")
        # A proof that has run its gates keeps the crew that it began with.
        at.follow_crew(gates if at.run.ledger.has(gates) else key)
        proof = await at.run.ledger.checkpoint(
            key, Proof, lambda: made or make_proof(at, work, candidate, key), at.task_id
        )
    work.proven = Proven(candidate, proof, at.run.frozen.gates_version)
    return proof


async def make_proof(
    at: Cursor, work: Work, candidate: Candidate, key: str, entry: Entry | None = None
) -> Proof:
    """Prove the candidate. With an `entry`, it is still in the queue, on top of the entries ahead."""
    run = at.run
    ahead = run.queue.ahead(entry) if entry else []
    base_gates_known = ahead[-1].gates_known if ahead else None
    runner = RecordingRunner(run, at.task_id, key, candidate.base, base_gates_known=base_gates_known)
    landing = {at.task_id, *(each.task.id for each in ahead if each.task)}

    def gates_passed(outcome: GateOutcome) -> None:
        runner.keep_baseline(candidate.commit, outcome)
        if entry:
            entry.gates_known.set()

    documents = run.progress.saved_files | work.files.saved if at.task else set()
    subject = partial(
        Subject,
        run.repo,
        run.settings,
        candidate,
        runner,
        task=at.task,
        task_files=run.frozen.task_files | documents,
        edits_tests=at.edits_tests,
        forbidden_edits=_forbidden_edits(run, work),
        permitted_edits=work.files.permitted,
        package=run.crew.package,
        has_hidden_tests=bool(run.frozen.hidden_tests),
        is_last=bool(at.task) and run.state.open_tasks <= landing,
        gates_passed=gates_passed,
    )
    proof = await prove(await runner.narrowed(subject()))
    is_on_base = candidate.base == run.state.started.base
    may_be_the_base = any(each.gate or each.hold is Hold.TESTS for each in proof.objections)
    if may_be_the_base and is_on_base and is_base_remembered(run):
        # The base was green in an earlier run, but the machine may have changed since. Run its gates now and
        # prove again. The candidate's own gate runs are checkpoints, and are not repeated.
        await outcome_at_base(run)
        proof = await prove(await runner.narrowed(subject()))
    runner.keep_proof(candidate.commit, proof)
    return proof


def _forbidden_edits(run: Run, work: Work) -> dict[str, str]:
    """The files whose forbidden edits were not undone, each with the role that made them."""
    forbidden = work.files.forbidden
    differing = {commit: run.repo.changed(commit, work.commit) for _, commit in set(forbidden.values())}
    return {path: role for path, (role, commit) in forbidden.items() if path in differing[commit]}
