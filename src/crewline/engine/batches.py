"""Proves waiting tasks together, if each has passed a proof of its own. A red batch is halved."""

from itertools import takewhile

from crewline.engine.line import Place
from crewline.engine.proving import Recorded
from crewline.engine.scope import Scope
from crewline.model.base import Record
from crewline.model.events import TaskEnded
from crewline.model.proof import Candidate
from crewline.model.settings import Gate
from crewline.model.text import some
from crewline.proof.prove import MERGE_RULES, prove
from crewline.proof.subject import Subject


class Batch(Record):
    """The branch goes from `base` to `tip` in one move, so that it never stops at a tree in between."""

    base: str
    tip: str
    ends: list[TaskEnded]
    """Recorded together, so that no stop leaves a landed task open."""


def may_share(scope: Scope, candidate: Candidate) -> bool:
    """Leave and waivers are one task's own, and in a batch they would cover the others."""
    task, proof, proven = scope.task, scope.proof, scope.proven
    if not (task and proof and proven) or task.edits_tests or proof.objections or candidate.conflicts:
        return False
    is_same_work = proven.work == scope.commit and proven.changed == candidate.changed
    return is_same_work and proven.base != candidate.base


async def green_batch(scope: Scope, first: Place) -> tuple[Batch, list[Place]] | None:
    """The longest that halving finds at the front of the line. None leaves the first to go alone."""
    members = list(takewhile(lambda place: place.ending and place.offer, scope.run.line.places))
    while len(members) > 1:
        if batch := await _proven(scope, f"{first.key}/batch-of-{len(members)}", members):
            return batch, members
        members = members[: len(members) // 2]
    return None


async def _proven(scope: Scope, key: str, members: list[Place]) -> Batch | None:
    run = scope.run
    offers, tasks = (
        [each.offer for each in members if each.offer],
        [each.task for each in members if each.task],
    )
    changed = sorted({path for offer in offers for path in offer.changed})
    whole = offers[-1].model_copy(update={"base": offers[0].base, "changed": changed})
    verify = [Gate(name=f"verify {task.id}", run=task.verify, tests=False) for task in tasks if task.verify]
    runner = Recorded(scope, key, whole.base)
    subject = Subject(
        run.repo,
        run.settings.model_copy(update={"gates": [*run.settings.gates, *verify]}),
        whole,
        runner,
        edits_tests=run.frozen.edits_tests,
        has_hidden_tests=bool(run.frozen.hidden_tests),
        is_last=run.ledger.open_tasks <= {task.id for task in tasks},
        retries=False,  # halving tries again anyway
    )
    proof = await prove(subject, MERGE_RULES)
    if proof.objections:
        return None
    runner.settle(whole.commit, proof)
    fact = (
        f"It was proven on an earlier head. The merge was proven once for {some([t.id for t in tasks], 20)}."
    )
    ends = [each.ending for each in members if each.ending]
    return Batch(
        base=whole.base,
        tip=whole.commit,
        ends=[end.model_copy(update={"facts": [*end.facts, fact]}) for end in ends],
    )
