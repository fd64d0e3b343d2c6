"""Starts each task as soon as those that it needs are done. One task's end never ends another."""

import asyncio
import heapq
from collections.abc import Awaitable, Callable
from graphlib import TopologicalSorter

from crewline.engine.context import Run
from crewline.engine.signals import Failed, Waiting, Withdrawn
from crewline.model.errors import CrewlineError, Fault
from crewline.model.events import TaskEnded
from crewline.model.states import TaskState
from crewline.model.task import Task, chain_lengths
from crewline.model.text import some
from crewline.process.threads import to_the_end

_DECISION_POLL_S = 0.2


class Schedule:
    """Tasks are known here by their position in the list."""

    def __init__(self, run: Run, tasks: list[Task], run_task: Callable[[Task], Awaitable[None]]) -> None:
        self._run, self._run_task = run, run_task
        self._tasks = [task for task in tasks if not task.done]
        number = {task.id: position for position, task in enumerate(self._tasks)}
        needs = {number[t.id]: [number[id_] for id_ in t.depends_on if id_ in number] for t in self._tasks}
        # One at a time, no order is faster than the list's own.
        self._chains = chain_lengths(needs) if run.settings.parallel > 1 else dict.fromkeys(needs, 0)
        self._graph = TopologicalSorter(needs)
        self._graph.prepare()
        self._ready: list[tuple[int, int]] = []
        self._active: dict[asyncio.Task[str | None], int] = {}
        self._parked: dict[int, str | None] = {}
        """The item that each waiting task waits for."""

    async def work_through(self) -> None:
        """Returns when every task has ended, waits, or needs one that waits."""
        try:
            while self._start_what_can():
                poll = _DECISION_POLL_S if self._parked else None
                over, _ = await asyncio.wait(self._active, timeout=poll, return_when=asyncio.FIRST_COMPLETED)
                for attempt in over:
                    number, item = self._active.pop(attempt), attempt.result()
                    if self._tasks[number].id in self._run.state.ended_tasks:
                        self._graph.done(number)
                    else:
                        self._parked[number] = item
        finally:
            for attempt in self._active:
                attempt.cancel()
            await to_the_end(asyncio.gather(*self._active, return_exceptions=True))

    def _start_what_can(self) -> bool:
        """Gives whether any task is at work."""
        run = self._run
        if self._parked:
            run.state.refresh()
        decided = [number for number, item in self._parked.items() if item in run.state.decided]
        for number in (*decided, *self._graph.get_ready()):
            self._parked.pop(number, None)
            heapq.heappush(self._ready, (-self._chains[number], number))
        while self._ready and len(self._active) < run.settings.parallel and not run.throttle.is_halted:
            _, number = heapq.heappop(self._ready)
            self._active[asyncio.create_task(self._attempt(self._tasks[number]))] = number
        return bool(self._active)

    async def _attempt(self, task: Task) -> str | None:
        """Gives the item that the task waits for, if it does."""
        ended = self._run.state.ended_tasks
        needed = [ended[id_] for id_ in task.depends_on if id_ in ended]
        lost = [each.task for each in needed if each.state in (TaskState.FAILED, TaskState.SKIPPED)]
        try:
            if lost:
                self._end(task, TaskState.SKIPPED, f"it needs {some(lost)}, which did not land")
            elif task.id not in ended:
                await self._run_task(task)
        except Waiting as waiting:
            return waiting.item
        except (Fault, OSError) as fault:
            self._run.halt(fault)
        except Withdrawn as withdrawn:
            self._end(task, TaskState.CANCELLED, str(withdrawn))
        except (Failed, CrewlineError) as failure:
            self._end(task, TaskState.FAILED, str(failure))
        return None

    def _end(self, task: Task, state: TaskState, reason: str) -> None:
        self._run.ledger.record(TaskEnded(task=task.id, state=state, reason=reason))
