"""Proves and lands several waiting tasks together.

Each member has already passed a proof of its own, so only the merge is left to prove. A red batch is halved
until the task at fault is alone.
"""

from functools import partial
from itertools import takewhile

from crewline.engine.context import Cursor, Entry, Work
from crewline.engine.landing.branch import keeping_on_fault, move_branch
from crewline.engine.proving.proofs import proof_of
from crewline.engine.proving.runner import RecordingRunner
from crewline.model import keys
from crewline.model.base import Record
from crewline.model.events import TaskEnded
from crewline.model.proof import Candidate
from crewline.model.settings import Gate
from crewline.model.steering import Seen
from crewline.model.task import Task
from crewline.model.text import some
from crewline.proof.prove import BATCH_RULES, prove
from crewline.proof.subject import Subject


class Batch(Record):
    """Tasks that land together. The branch goes from `base` to `tip` in one move, past the unproven trees."""

    base: str
    tip: str
    ends: list[TaskEnded]
    """The members' endings. They are recorded together, so that no crash leaves a landed task open."""
    seen: dict[str, Seen] = {}


def may_join_batch(task: Task, work: Work, candidate: Candidate) -> bool:
    """Whether only the task's merge is left to prove.

    A task with a waiver, or that may edit tests, is proven alone. In a batch, its permission would hide a
    test that another task broke.
    """
    if not work.proven or task.edits_tests or work.proven.proof.objections or candidate.conflicts:
        return False
    earlier = work.proven.candidate
    is_same_work = earlier.work == work.commit and earlier.changed == candidate.changed
    return is_same_work and earlier.base != candidate.base


async def green_batch(at: Cursor, first: Entry) -> tuple[Batch, list[Entry]] | None:
    """The longest green batch that halving finds at the front of the queue, with its members.

    None means that the first entry lands alone.
    """
    members = list(takewhile(lambda entry: entry.batch_ending and entry.offer, at.run.queue.entries))
    while len(members) > 1:
        if batch := await _prove_batch(at, keys.batch(first.key, len(members)), members):
            return batch, members
        members = members[: len(members) // 2]
    return None


async def land_batch(at: Cursor, work: Work, candidate: Candidate, batch: Batch) -> None:
    """Land this task as a member of the batch. The first member moves the branch and ends all the members."""
    assert at.task and work.proven
    run, key = at.run, at.key("land")
    if not run.state.tasks[at.task.id].has_landed:
        seen = {end.task: batch.seen.get(end.task, Seen()) for end in batch.ends}
        with keeping_on_fault(at, batch.tip):
            record = partial(run.ledger.record_together, batch.ends)
            await move_branch(run, key, (batch.base, batch.tip), seen, record)
    facts = run.state.ended_tasks[at.task.id].facts
    shared = {"base": candidate.base, "tree": candidate.tree, "facts": facts}
    work.move(at, candidate.work, base=candidate.base)
    await proof_of(at, work, candidate, made=work.proven.proof.model_copy(update=shared))


async def _prove_batch(at: Cursor, key: str, members: list[Entry]) -> Batch | None:
    run = at.run
    offers = [each.offer for each in members if each.offer]
    tasks = [each.task for each in members if each.task]
    changed = sorted({path for offer in offers for path in offer.changed})
    whole = offers[-1].model_copy(update={"base": offers[0].base, "changed": changed})
    verify = [Gate(name=f"verify {task.id}", run=task.verify, tests=False) for task in tasks if task.verify]
    runner, ids = RecordingRunner(run, at.task_id, key, whole.base), [task.id for task in tasks]
    subject = Subject(
        run.repo,
        run.settings.model_copy(update={"gates": [*run.settings.gates, *verify]}),
        whole,
        runner,
        edits_tests=run.frozen.edits_tests,
        has_hidden_tests=bool(run.frozen.hidden_tests),
        is_last=run.state.open_tasks <= set(ids),
        retries=False,  # halving the batch runs the gates again anyway
    )
    proof = await prove(await runner.narrowed(subject), BATCH_RULES)
    if proof.objections:
        return None
    runner.keep_proof(whole.commit, proof)
    fact = f"It was proven on an earlier head. The merge was proven once for {some(ids, 20)}."
    endings = [each.batch_ending for each in members if each.batch_ending]
    endings = [each.model_copy(update={"facts": [*each.facts, fact]}) for each in endings]
    seen = {task: each for member in members for task, each in member.seen.items()}
    return Batch(base=whole.base, tip=whole.commit, ends=endings, seen=seen)
