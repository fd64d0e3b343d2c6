"""Traces each of a task's criteria to tests, using the last proof."""

from functools import partial

from crewline.engine.context import Cursor, Work
from crewline.model.criteria import Criterion, about_each
from crewline.model.inventory import Inventory, pooled
from crewline.proof.criteria import has_file, traced


def criteria_of(at: Cursor, work: Work) -> list[Criterion]:
    """The task's criteria, each with its state and tests.

    This is not part of the proof, since a developer may name other tests without changing the tree.
    """
    if not (at.task and work.proven):
        return []
    proof, named = work.proven.proof, work.proposed.tests
    runs = proof.outcome.runs if proof.outcome and named else []
    blobs = [at.run.state.journal.get(run.inventory) for run in runs if run.inventory]
    now = pooled(map(Inventory.model_validate_json, blobs))
    exists = partial(has_file, at.run.repo, work.proven.candidate.work)
    return traced(at.task.all_criteria, named, now, proof.failed_before, exists)


def facts_of(at: Cursor, work: Work) -> list[str]:
    """What the last proof found, as lines for reviewers and for a pull request."""
    if not work.proven:
        return []
    proof = work.proven.proof
    return [*proof.facts, *proof.reservations, *proof.not_tested, *about_each(criteria_of(at, work))]
