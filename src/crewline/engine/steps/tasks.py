"""The `tasks` step: each task takes its own way, as soon as those that it needs are done."""

import asyncio
import heapq
import itertools
from graphlib import TopologicalSorter

from pydantic import JsonValue

from crewline.engine.scope import Scope
from crewline.engine.sequence import Interpret
from crewline.engine.signals import Failed, Waiting, Withdrawn
from crewline.engine.way import build
from crewline.model.base import Record
from crewline.model.errors import Fault
from crewline.model.events import TaskEnded, TaskRow, TasksListed
from crewline.model.states import TaskState
from crewline.model.task import Task
from crewline.model.tasklist import listed
from crewline.model.text import some
from crewline.model.workflow import TasksStep
from crewline.process.threads import to_the_end

_DECISION_POLL_S = 0.2


class Listing(Record):
    tasks: list[Task]


def rows(step: str, tasks: list[Task]) -> TasksListed:
    made = [TaskRow.model_validate(task.model_dump() | {"fingerprint": task.fingerprint}) for task in tasks]
    return TasksListed(step=step, tasks=made)


async def _listing(scope: Scope, step: TasksStep, name: str) -> Listing:
    """An id means one task in a whole run, so one that another list has used gets a number."""
    tasks = listed(step, scope.values(), scope.landed)
    if isinstance(tasks, str):
        raise Failed(f'the step "{step.id}" got text from an earlier step, where it needs a list of tasks.')
    ledger = scope.run.ledger
    if f"tasks/{name}" in ledger.happened:  # its ids are in the journal as they are
        return Listing(tasks=tasks)
    tasks = [
        t for t in tasks if not (t.id in scope.landed and ledger.listed[t.id].fingerprint == t.fingerprint)
    ]
    ids, taken = {}, {*ledger.listed, *(task.id for task in tasks)}
    for task in (task for task in tasks if task.id in ledger.listed):
        ids[task.id] = next(id_ for n in itertools.count(2) if (id_ := f"{task.id}-{n}") not in taken)
        taken.add(ids[task.id])
    changes = (
        {"id": ids.get(t.id, t.id), "depends_on": [ids.get(d, d) for d in t.depends_on]} for t in tasks
    )
    return Listing(
        tasks=[task.model_copy(update=change) for task, change in zip(tasks, changes, strict=True)]
    )


async def tasks_step(scope: Scope, step: TasksStep, interpret: Interpret) -> JsonValue:
    ledger, name = scope.run.ledger, f"{scope.run.epoch}{scope.path}{step.id}"
    known = scope.run.frozen.tasks.get(f"{scope.path}{step.id}")
    tasks = known or (await ledger.step(f"{name}/_list", Listing, lambda: _listing(scope, step, name))).tasks
    ledger.record(rows(name, tasks))
    await _Schedule(scope, step, tasks, interpret).run()
    ended = [ledger.ended_tasks.get(task.id) for task in tasks if not task.done]
    if None in ended:
        raise Waiting
    if failed := [each.task for each in ended if each and each.state is TaskState.FAILED]:
        raise Failed(f"{some(failed)} failed.")
    return {"tasks": [each.model_dump(mode="json") for each in ended if each]}


def _chains(needs: dict[int, list[int]]) -> dict[int, int]:
    """How many tasks, one after another, have to wait for each."""
    lengths = dict.fromkeys(needs, 0)
    for number in reversed(list(TopologicalSorter(needs).static_order())):
        for needed in needs[number]:
            lengths[needed] = max(lengths[needed], lengths[number] + 1)
    return lengths


class _Schedule:
    def __init__(self, scope: Scope, step: TasksStep, tasks: list[Task], interpret: Interpret) -> None:
        self._scope, self._step, self._interpret = scope, step, interpret
        self._run, self._ledger = scope.run, scope.run.ledger
        self._tasks = [task for task in tasks if not task.done]
        number = {task.id: position for position, task in enumerate(self._tasks)}
        needs = {number[t.id]: [number[id_] for id_ in t.depends_on if id_ in number] for t in self._tasks}
        # One at a time, no order is faster than the list's own.
        self._chains = _chains(needs) if self._run.settings.parallel > 1 else dict.fromkeys(needs, 0)
        self._graph = TopologicalSorter(needs)
        self._graph.prepare()
        self._ready: list[tuple[int, int]] = []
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
            heapq.heappush(self._ready, (-self._chains[number], number))
        while self._ready and len(self._active) < self._run.settings.parallel and not self._run.halted:
            _, number = heapq.heappop(self._ready)
            self._active[asyncio.create_task(self._attempt(self._tasks[number]))] = number
        return bool(self._active)

    async def _attempt(self, task: Task) -> str | None:
        """Gives the item that the task waits for, if it does."""
        ended = self._ledger.ended_tasks
        if task.id in ended:
            return None
        if lost := [
            id_
            for id_ in task.depends_on
            if id_ in ended and ended[id_].state in (TaskState.FAILED, TaskState.SKIPPED)
        ]:
            reason = f"it needs {some(lost)}, which did not land"
            self._ledger.record(TaskEnded(task=task.id, state=TaskState.SKIPPED, reason=reason))
            return None
        try:
            await build(self._scope, self._step, task, self._interpret)
        except Waiting as waiting:
            return waiting.item
        except Withdrawn as withdrawn:
            self._ledger.record(TaskEnded(task=task.id, state=TaskState.CANCELLED, reason=str(withdrawn)))
        except Failed as failed:
            self._ledger.record(TaskEnded(task=task.id, state=TaskState.FAILED, reason=str(failed)))
        except (Fault, OSError) as fault:
            self._run.halt(fault)
        return None
