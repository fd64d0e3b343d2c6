"""`tasks`: builds a list of tasks. After a rejection, it builds only the tasks that are new or changed."""

from functools import partial

from pydantic import JsonValue

from crewline.engine.context import Cursor
from crewline.engine.sequence import Interpret
from crewline.engine.signals import Failed, Waiting
from crewline.engine.steps.schedule import Schedule
from crewline.engine.task import run_task
from crewline.model import keys
from crewline.model.base import Record
from crewline.model.events import TasksListed
from crewline.model.states import TaskState
from crewline.model.task import Task
from crewline.model.tasklist import listed, with_unused_ids
from crewline.model.text import some
from crewline.model.titles import title_of
from crewline.model.workflow import TasksStep


class Listing(Record):
    tasks: list[Task]


async def tasks_step(at: Cursor, step: TasksStep, interpret: Interpret) -> JsonValue:
    run, progress = at.run, at.run.progress
    name = keys.task_list(progress.epoch, at.inner_path())
    first_name, known = keys.first_pass(name), run.frozen.tasks.get(at.path + step.id)
    built = progress.built.setdefault(first_name, [])
    tasks = _new_tasks(at, first_name, _given_tasks(at, step) if known is None else known)
    if at.rejection and not tasks and at.rejection not in progress.reworked:
        tasks = [_rework_task(at, _landed(at, built)[-20:])]
    # A list that was known at the start already has its ids in the journal.
    if name != first_name or known is None:
        key = keys.under(name, "_list")
        tasks = (await run.ledger.checkpoint(key, Listing, partial(_listing, at, name, tasks))).tasks
        at.history.last_change = key if built and tasks else ""
    if at.rejection and tasks:
        progress.reworked.add(at.rejection)
    run.ledger.record(TasksListed.of(name, tasks))
    steering = run.state.steering

    def with_added() -> list[Task]:
        return [*tasks, *steering.added.get(name, [])]

    schedule = Schedule(progress.crews[-1], with_added, lambda task: run_task(at, step, task, interpret))
    await schedule.work_through()
    ids = [task.id for task in with_added()]
    late = [id_ for id_, task_list in steering.late.items() if task_list == name]
    if run.state.open_tasks.intersection([*ids, *late]):
        raise Waiting
    built += ids
    progress.passed_lists.add(name)
    at.history.late_changes += len(_landed(at, late)) + run.state.settled_updates(name)
    ended = [run.state.ended_tasks[id_] for id_ in built if id_ in run.state.ended_tasks]
    if failed := [each.task for each in ended if each.state is TaskState.FAILED]:
        raise Failed(f"{some(failed)} failed.")
    at.history.objections = []
    return {"tasks": [each.model_dump(mode="json") for each in ended]}


def _landed(at: Cursor, ids: list[str]) -> list[str]:
    tasks = at.run.state.tasks
    return [id_ for id_ in ids if id_ in tasks and tasks[id_].has_landed]


def _given_tasks(at: Cursor, step: TasksStep) -> list[Task]:
    tasks = listed(step, at.values(), at.run.progress.landed)
    if isinstance(tasks, str):
        raise Failed(
            f'the step "{step.id}" needs a list of tasks, but got text. '
            "Only a top-level `tasks` step can read its tasks from the path given to `crewline run`."
        )
    return tasks


def _new_tasks(at: Cursor, name: str, given: list[Task]) -> list[Task]:
    """The given tasks that are new, or whose text has changed since this step last ran."""
    before, now = at.run.progress.planned.get(name, {}), {task.id: task for task in given}
    at.run.progress.planned[name] = before | now
    if gone := [id_ for id_ in before if id_ not in now]:
        at.run.ledger.warn(f"the revised plan leaves out {some(gone)}, but what has landed stays.")
    return [task for task in given if task.id not in before or before[task.id].content != task.content]


def _rework_task(at: Cursor, built: list[str]) -> Task:
    """A task made from the rejection's reason, for when nothing in the list has changed."""
    return Task(id=f"{at.step}-rework", title=title_of(at.rejection), body=at.rejection, depends_on=built)


def _listing(at: Cursor, name: str, tasks: list[Task]) -> Listing:
    """The tasks to build, under ids that the run has not used. Unchanged landed tasks are left out."""
    state, landed = at.run.state, at.run.progress.landed
    if TasksListed.of(name, []).once in state.happened:  # an early release recorded the ids and no listing
        return Listing(tasks=tasks)
    rows = {id_: task.row for id_, task in state.tasks.items()}
    tasks = [t for t in tasks if not (t.id in landed and rows[t.id].fingerprint == t.fingerprint)]
    return Listing(tasks=with_unused_ids(tasks, rows))
