"""Turns the order of a list into dependencies."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

from crewline.model.task import Task


def in_stages(tasks: list[Task], stages: Sequence[Sequence[str]]) -> list[Task]:
    """Makes each stage's tasks depend on the stage before, unless a stated dependency says the opposite."""
    needs = {task.id: list(task.depends_on) for task in tasks}
    position = {task.id: number for number, task in enumerate(tasks)}
    # Only a dependency on a later task can close a cycle, so the slow search is needed only up to there.
    later_dependencies = [
        position[id_] for t in tasks for id_ in t.depends_on if position.get(id_, 0) > position[t.id]
    ]
    last_later_dependency = max(later_dependencies, default=-1)
    for before, stage in pairwise(stages):
        for id_ in stage:
            may_loop = position[stage[0]] <= last_later_dependency
            needs[id_] += [each for each in before if not may_loop or id_ not in _reachable(each, needs)]
    return [task.model_copy(update={"depends_on": list(dict.fromkeys(needs[task.id]))}) for task in tasks]


def in_sequence(tasks: list[Task]) -> list[Task]:
    """Makes each task depend on the one before it."""
    return in_stages(tasks, [[task.id] for task in tasks])


def with_implied(tasks: list[Task], implied: Mapping[str, list[str]]) -> list[Task]:
    """Adds the dependencies of each task's subtasks or parent, except unknown ones and those that cycle."""
    needs = {task.id: list(task.depends_on) for task in tasks}
    for id_, others in implied.items():
        for other in others:
            is_new = other in needs and other != id_ and other not in needs[id_]
            if is_new and id_ not in _reachable(other, needs):
                needs[id_].append(other)
    return [task.model_copy(update={"depends_on": needs[task.id]}) for task in tasks]


def to_run(tasks: list[Task], is_ordered: bool) -> list[Task]:
    """The tasks without the skipped ones.

    A task that depends on a skipped task still runs, after whatever the skipped task needed. In an ordered
    list, the order is kept across done tasks in the same way.
    """
    needs = {task.id: task.depends_on for task in tasks}
    skipped = {task.id for task in tasks if task.skipped and not task.done}
    passed_over = skipped | {task.id for task in tasks if task.done and is_ordered}
    kept = []
    for task in tasks:
        if task.id not in skipped:
            indirect = [] if task.done else _reachable(task.id, needs, passed_over.__contains__)
            ids = [id_ for id_ in task.depends_on if id_ not in skipped]
            ids += [id_ for id_ in indirect if id_ not in passed_over]
            kept.append(task.model_copy(update={"depends_on": list(dict.fromkeys(ids))}))
    return kept


def _reachable(
    start: str, needs: Mapping[str, list[str]], through: Callable[[str], bool] = lambda _: True
) -> list[str]:
    """The tasks that `start` depends on, directly or by way of tasks for which `through` is true."""
    seen, queue = {start}, [start]
    for id_ in queue:
        if id_ == start or through(id_):
            new = [each for each in needs.get(id_, []) if each not in seen]
            seen.update(new)
            queue += new
    return queue[1:]
