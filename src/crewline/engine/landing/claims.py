"""Puts landings and steering commands in one order, so that a command is never silently too late.

A landing claims the next number in the sequence of commands. After that, a command about the task is refused.
"""

from collections.abc import Mapping

from crewline.engine.context import Cursor, Run
from crewline.model.events import Claimed, Released
from crewline.model.steering import Seen


def seen_by(at: Cursor) -> dict[str, Seen]:
    """The commands that the task has acted on. Empty outside a task, where a landing needs no claim."""
    if not at.task:
        return {}
    return {at.task.id: Seen(attempt=at.attempt.number, note=at.attempt.last_note_seen(at.author))}


def claim(run: Run, key: str, seen: Mapping[str, Seen]) -> bool:
    """Claim the landing of these tasks. Returns False if one of them must first act on a new command."""
    steering = run.state.steering
    while not all(steering.claims.get(task) == key for task in seen):
        if any(steering.has_news_for(task, each) for task, each in seen.items()):
            return False
        run.ledger.record(Claimed(number=steering.number + 1, key=key, task_ids=list(seen)))
    return True


def release(run: Run, key: str) -> None:
    """Give up the claim, because the landing did not happen."""
    if key in run.state.steering.claims.values():
        run.ledger.record(Released(key=key))
