"""Starts each task as soon as its dependencies are done. A task that fails never interrupts another.

When several tasks are ready, those that head the longest chains of dependencies go first.
"""

import asyncio
import heapq
from collections.abc import Awaitable, Callable

from crewline.engine.context import Run
from crewline.engine.signals import Failed, Superseded, Waiting, Withdrawn
from crewline.model.errors import CrewlineError, Fault
from crewline.model.events import TaskEnded
from crewline.model.states import TaskState
from crewline.model.task import Task, chain_lengths
from crewline.model.text import some
from crewline.process.threads import to_the_end

_POLL_S = 0.2


class Schedule:
    """Runs one list of tasks, which it identifies by position. A person's `add` can extend the list."""

    def __init__(
        self, run: Run, listed: Callable[[], list[Task]], run_task: Callable[[Task], Awaitable[None]]
    ) -> None:
        self._run, self._listed, self._run_task = run, listed, run_task
        self._active: dict[asyncio.Task[str | None], tuple[int, int]] = {}
        """For each running task: its position, and the number of the last command when it started."""
        self._plan()

    def _plan(self) -> None:
        """Work out again which tasks are ready, since a steering command may have changed any of them."""
        run, self._tasks = self._run, self._listed()
        self._command = run.state.steering.last_command
        open_ = {
            task.id: number for number, task in enumerate(self._tasks) if task.id in run.state.open_tasks
        }
        needs = {n: [open_[id_] for id_ in self._tasks[n].depends_on if id_ in open_] for n in open_.values()}
        # With one task at a time, no order is faster than the list's own.
        self._chains = chain_lengths(needs) if run.settings.parallel > 1 else {}
        active = {number for number, _ in self._active.values()}
        self._blocked = {number: set(needed) for number, needed in needs.items() if number not in active}
        self._ready: list[tuple[int, int]] = []
        self._parked: dict[int, str | None] = {}
        """The item that each waiting task waits for."""
        self._unblock(None)

    def _unblock(self, ended: int | None) -> None:
        for number, needed in list(self._blocked.items()):
            needed -= {ended}
            if not needed:
                del self._blocked[number]
                self._make_ready(number)

    def _make_ready(self, number: int) -> None:
        heapq.heappush(self._ready, (-self._chains.get(number, 0), number))

    async def work_through(self) -> None:
        """Run tasks until each has ended, waits for a person, or depends on a task that waits."""
        state = self._run.state
        try:
            while self._start_what_can():
                over, _ = await asyncio.wait(
                    self._active, timeout=_POLL_S, return_when=asyncio.FIRST_COMPLETED
                )
                for attempt in [each for each in self._active if each in over]:
                    (number, command), item = self._active.pop(attempt), attempt.result()
                    if self._tasks[number].id in state.ended_tasks:
                        self._unblock(number)
                    elif command != state.steering.last_command:
                        self._command = -1  # it may have missed a command, so plan again
                    else:
                        self._parked[number] = item
        finally:
            for attempt in self._active:
                attempt.cancel()
            await to_the_end(asyncio.gather(*self._active, return_exceptions=True))

    def _start_what_can(self) -> bool:
        """Start the ready tasks that fit. Returns whether any task is running."""
        run = self._run
        if self._parked:
            run.state.refresh()
        if self._command != run.state.steering.last_command:
            self._plan()
        for number in [number for number, item in self._parked.items() if item in run.state.decided]:
            del self._parked[number]
            self._make_ready(number)
        while self._ready and len(self._active) < run.settings.parallel and not run.is_blocked:
            _, number = heapq.heappop(self._ready)
            self._active[asyncio.create_task(self._attempt(self._tasks[number]))] = number, self._command
        return bool(self._active)

    async def _attempt(self, task: Task) -> str | None:
        """Run the task, and record how it ended. Returns the id of the item that it waits for, if any."""
        state = self._run.state
        view, attempt = state.tasks[task.id], state.steering.attempt_of(task.id)
        if view.end or view.is_taken:
            return None

        def end(as_: TaskState, reason: str) -> None:
            self._run.ledger.record(TaskEnded(task=task.id, state=as_, reason=reason, attempt=attempt))

        try:
            if lost := state.lost_needs(task.id):
                end(TaskState.SKIPPED, f"it needs {some(lost)}, which did not land")
            else:
                await self._run_task(task)
        except Waiting as waiting:
            return waiting.item
        except Superseded:
            pass
        except (Fault, OSError) as fault:
            self._run.halt(fault)
        except Withdrawn as withdrawn:
            end(TaskState.CANCELLED, str(withdrawn))
        except (Failed, CrewlineError) as failure:
            end(TaskState.FAILED, str(failure))
        return None
