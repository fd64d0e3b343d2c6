"""Begins a new attempt where the previous attempt stopped.

An earlier attempt is replayed from its checkpoints. The replay stops where that attempt failed, or at the
first action that had not begun when the person's command arrived. The new attempt thus inherits everything
known about the work, such as its pinned tests and waivers.
"""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from crewline.engine.context import Cursor, Rounds, Work
from crewline.engine.signals import Failed, Superseded, Withdrawn
from crewline.model.calls import FailureKind
from crewline.model.errors import CrewlineError, Fault
from crewline.model.events import Steered
from crewline.model.steering import Give, Retry

T = TypeVar("T")
Stops = tuple[type[Exception], ...]

_ANY: Stops = (Superseded, Failed, Withdrawn, CrewlineError)
_BY_HAND = "Finished by hand."


async def with_attempts(at: Cursor, work: Work, do: Callable[[], Awaitable[T]], stops: Stops = _ANY) -> T:
    """Call `do`, and call it again for each steering command that restarts the task."""
    while True:
        with may_restart(at, work, stops):
            return await do()


@contextmanager
def may_restart(at: Cursor, work: Work, stops: Stops = _ANY) -> Iterator[None]:
    """Swallow the exception that stops the block, if a person has since restarted the task.

    The code after the block then runs as the new attempt.
    """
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
    """Whether an enclosing step must handle the restart.

    `retry --fresh` starts at the top of the task. `give` replaces the task's work, of which an arm has only a
    copy.
    """
    action = restart.action
    if isinstance(action, Retry):
        return action.fresh and at.task_id in action.task_ids
    return isinstance(action, Give) and action.task == at.task_id and at.in_arm


def _begin(at: Cursor, work: Work, restart: Steered) -> None:
    history, action = at.history, restart.action
    at.attempt.number = restart.number
    at.attempt.unfinished.is_resumed = True
    work.rounds = Rounds()
    for role, kind in list(history.failures):
        if isinstance(kind, FailureKind):
            del history.failures[role, kind]
    key = at.key("attempt")
    at.run.ledger.mark([key])
    at.follow_crew(key)
    if isinstance(action, Retry) and at.task_id in action.task_ids:
        work.tier = action.tier or work.tier
    elif isinstance(action, Give) and action.task == at.task_id:
        _take_given_work(at, work, action)


def _take_given_work(at: Cursor, work: Work, given: Give) -> None:
    """Replace the work with what a person handed in with `give`."""
    attempt, passed = at.attempt, work.passed
    attempt.is_given, attempt.notes_seen_by_person = True, attempt.number
    at.history.objections = []
    at.run.branch.fetch_sent()
    at.run.read_head()  # `give --from` may have taken the person's commits off the branch
    if work.commit:
        work.files.note_edits(at.run, "a person", None, work.commit, given.commit)
    work.move(at, given.commit, given.base)
    work.summary = given.summary or f"{work.summary.removesuffix(_BY_HAND).strip()}\n\n{_BY_HAND}".strip()
    work.begin_step()  # no failure policy may drop a person's work
    passed.is_outdated = passed.is_outdated or bool(passed.assignments or passed.commands or passed.approval)
