"""`tasks`: each task starts the moment its dependencies have landed."""

import asyncio
import heapq
from graphlib import TopologicalSorter

from pydantic import JsonValue

from crewline.engine.scope import Scope
from crewline.engine.sequence import Interpret
from crewline.engine.signals import Failed, Waiting
from crewline.engine.way import build
from crewline.model.errors import Fault
from crewline.model.events import TaskEnded, TaskRow, TasksListed
from crewline.model.states import TaskState
from crewline.model.task import Task
from crewline.model.tasklist import listed
from crewline.model.text import some
from crewline.model.workflow import TasksStep
from crewline.workspace.processes import to_the_end

_DECISION_POLL_S = 0.2


def rows(step: str, tasks: list[Task]) -> TasksListed:
    return TasksListed(step=step, tasks=[TaskRow.model_validate(task.model_dump()) for task in tasks])


async def tasks_step(scope: Scope, step: TasksStep, interpret: Interpret) -> JsonValue:
    ledger = scope.run.ledger
    tasks = scope.run.frozen.tasks.get(step.id) or listed(step, scope.values())
    if isinstance(tasks, str):
        raise Failed(f'the step "{step.id}" got text from an earlier step, where it needs a list of tasks.')
    ledger.record(rows(step.id, tasks))
    await _Schedule(scope, step, tasks, interpret).run()
    ended = [ledger.ended_tasks.get(task.id) for task in tasks if not task.done]
    if None in ended:
        raise Waiting
    if failed := [each.task for each in ended if each and each.state is TaskState.FAILED]:
        raise Failed(f"{some(failed)} failed.")
    return {"tasks": [each.model_dump(mode="json") for each in ended if each]}


class _Schedule:
    def __init__(self, scope: Scope, step: TasksStep, tasks: list[Task], interpret: Interpret) -> None:
        self._scope, self._step, self._interpret = scope, step, interpret
        self._run, self._ledger = scope.run, scope.run.ledger
        self._tasks = [task for task in tasks if not task.done]
        number = {task.id: position for position, task in enumerate(self._tasks)}
        needs = {number[t.id]: [number[id_] for id_ in t.depends_on if id_ in number] for t in self._tasks}
        self._graph = TopologicalSorter(needs)
        self._graph.prepare()
        self._ready: list[int] = []
        self._active: dict[asyncio.Task[str | None], int] = {}
        self._parked: dict[int, str | None] = {}
        """The item that each waiting task waits for."""

    async def run(self) -> None:
        """Until every task has ended, waits, or needs one that waits."""
        try:
            while self._start_what_can():
                timeout = _DECISION_POLL_S if self._parked else None
                over, _ = await asyncio.wait(
                    self._active, timeout=timeout, return_when=asyncio.FIRST_COMPLETED
                )
                for attempt in over:
                    number, item = self._active.pop(attempt), attempt.result()
                    if self._tasks[number].id in self._ledger.ended_tasks:
                        self._graph.done(number)
                    else:
                        self._parked[number] = item
        finally:
            for attempt in self._active:
                attempt.cancel()
            await to_the_end(asyncio.gather(*self._active, return_exceptions=True))

    def _start_what_can(self) -> bool:
        if self._parked:
            self._ledger.refresh()
        decided = [number for number, item in self._parked.items() if item in self._ledger.decisions]
        for number in (*decided, *self._graph.get_ready()):
            self._parked.pop(number, None)
            heapq.heappush(self._ready, number)
        while self._ready and len(self._active) < self._run.settings.parallel and not self._run.halted:
            number = heapq.heappop(self._ready)
            self._active[asyncio.create_task(self._attempt(self._tasks[number]))] = number
        return bool(self._active)

    async def _attempt(self, task: Task) -> str | None:
        """Gives the item that the task waits for, if it does."""
        ended = self._ledger.ended_tasks
        if task.id in ended:
            return None
        if lost := [
            id_ for id_ in task.depends_on if id_ in ended and ended[id_].state is not TaskState.DONE
        ]:
            reason = f"it needs {some(lost)}, which did not land"
            self._ledger.record(TaskEnded(task=task.id, state=TaskState.SKIPPED, reason=reason))
            return None
        try:
            await build(self._scope, self._step, task, self._interpret)
        except Waiting as waiting:
            return waiting.item
        except Failed as failed:
            self._ledger.record(TaskEnded(task=task.id, state=TaskState.FAILED, reason=str(failed)))
        except (Fault, OSError) as fault:
            self._run.halt(fault)
        return None
