"""The order of a list, as dependencies."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

from crewline.model.task import Task


def in_stages(tasks: list[Task], stages: Sequence[Sequence[str]]) -> list[Task]:
    """Each stage needs the one before it, except where a stated dependency says the opposite."""
    needs = {task.id: list(task.depends_on) for task in tasks}
    position = {task.id: number for number, task in enumerate(tasks)}
    ahead = [position[id_] for t in tasks for id_ in t.depends_on if position.get(id_, 0) > position[t.id]]
    last_ahead = max(ahead, default=-1)
    for before, stage in pairwise(stages):
        for id_ in stage:
            may_loop = position[stage[0]] <= last_ahead
            needs[id_] += [each for each in before if not may_loop or id_ not in _reach(each, needs)]
    return [task.model_copy(update={"depends_on": list(dict.fromkeys(needs[task.id]))}) for task in tasks]


def with_implied(tasks: list[Task], implied: Mapping[str, list[str]]) -> list[Task]:
    """Adds what a task's parts or its parent depend on, unless that is unknown or would close a loop."""
    needs = {task.id: list(task.depends_on) for task in tasks}
    for id_, others in implied.items():
        for other in others:
            is_new = other in needs and other != id_ and other not in needs[id_]
            if is_new and id_ not in _reach(other, needs):
                needs[id_].append(other)
    return [task.model_copy(update={"depends_on": needs[task.id]}) for task in tasks]


def to_run(tasks: list[Task], is_ordered: bool) -> list[Task]:
    """Without the skipped tasks. An order holds across them, and across those that are done."""
    needs = {task.id: task.depends_on for task in tasks}
    skipped = {task.id for task in tasks if task.skipped and not task.done}
    passed = skipped | {task.id for task in tasks if task.done and is_ordered}
    kept = []
    for task in tasks:
        if task.id not in skipped:
            beyond = [] if task.done else _reach(task.id, needs, passed.__contains__)
            ids = [id_ for id_ in task.depends_on if id_ not in skipped]
            ids += [id_ for id_ in beyond if id_ not in passed]
            kept.append(task.model_copy(update={"depends_on": list(dict.fromkeys(ids))}))
    return kept


def _reach(
    start: str, needs: Mapping[str, list[str]], through: Callable[[str], bool] = lambda _: True
) -> list[str]:
    seen, queue = {start}, [start]
    for id_ in queue:
        if id_ == start or through(id_):
            new = [each for each in needs.get(id_, []) if each not in seen]
            seen.update(new)
            queue += new
    return queue[1:]
