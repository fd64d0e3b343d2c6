"""Begins a new attempt where the last one stopped.

An attempt is interpreted like any other past: from its checkpoints. It stops where it failed, or at the
first thing that it had not begun when the person's command came. So the next attempt has all that was known
of the work.
"""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from crewline.engine.context import Cursor, Rounds, Work
from crewline.engine.signals import Failed, Superseded, Withdrawn
from crewline.model.calls import FailureKind
from crewline.model.errors import CrewlineError, Fault
from crewline.model.events import Steered, StepFinished
from crewline.model.steering import Give, Retry

T = TypeVar("T")
Stops = tuple[type[Exception], ...]

_ANY: Stops = (Superseded, Failed, Withdrawn, CrewlineError)
_BY_HAND = "Finished by hand."


async def with_attempts(at: Cursor, work: Work, do: Callable[[], Awaitable[T]], stops: Stops = _ANY) -> T:
    """Do it again for each command that restarts it."""
    while True:
        with may_restart(at, work, stops):
            return await do()


@contextmanager
def may_restart(at: Cursor, work: Work, stops: Stops = _ANY) -> Iterator[None]:
    """If the block stops, and a person has since restarted its task, go on after it as the new attempt."""
    try:
        yield
    except Fault:
        raise
    except stops:
        restart = at.run.state.steering.next_restart(at.task_id, at.attempt.number)
        if restart is None:
            raise
        if _is_for_outer_steps(at, restart):
            raise Superseded from None
        _begin(at, work, restart)


def _is_for_outer_steps(at: Cursor, restart: Steered) -> bool:
    """A fresh attempt starts at the task's top. An arm has only a copy of the work that a person replaces."""
    action = restart.action
    if isinstance(action, Retry):
        return action.fresh and at.task_id in action.task_ids
    return isinstance(action, Give) and action.task == at.task_id and at.in_arm


def _begin(at: Cursor, work: Work, restart: Steered) -> None:
    history, action = at.history, restart.action
    at.attempt.number, at.attempt.unfinished.is_resumed = restart.number, True
    work.rounds = Rounds()
    for role, kind in list(history.failures):
        if isinstance(kind, FailureKind):
            del history.failures[role, kind]
    key = at.key("attempt")
    at.run.ledger.record(StepFinished(key=key, value=None))
    at.follow_crew(key)
    if isinstance(action, Retry) and at.task_id in action.task_ids:
        work.tier = action.tier or work.tier
    elif isinstance(action, Give) and action.task == at.task_id:
        _take_given_work(at, work, action)


def _take_given_work(at: Cursor, work: Work, given: Give) -> None:
    attempt, passed = at.attempt, work.passed
    attempt.is_given, attempt.heard_by_hand = True, attempt.number
    at.history.objections = []
    at.run.branch.fetch_sent()
    at.run.read_head()  # `give --from` may have taken the person's commits off the branch
    if work.commit:
        work.files.note_edits(at.run, "a person", None, work.commit, given.commit)
    work.move(at, given.commit, given.base)
    work.summary = given.summary or f"{work.summary.removesuffix(_BY_HAND).strip()}\n\n{_BY_HAND}".strip()
    work.begin_step()  # no failure policy may drop a person's work
    passed.is_outdated = passed.is_outdated or bool(passed.assignments or passed.commands or passed.approval)
