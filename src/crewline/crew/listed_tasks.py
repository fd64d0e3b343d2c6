"""Checks the tasks that a workflow lists inside a step. Their templates are filled in only by a run."""

from collections.abc import Iterator
from dataclasses import replace

from crewline.model.syntax.forms import known_keys
from crewline.model.syntax.yamltext import Node, fold
from crewline.model.task import TaskSpec


def templates_in(node: Node) -> Iterator[Node]:
    """Each string in the listed tasks that is a template."""
    if isinstance(node.value, str):
        yield node
    for child in node.items:
        yield from templates_in(child)
    for key, child in node.entries.items():
        if key != "verify" or child.items:  # text for the shell is never a template
            yield from templates_in(child)


def with_checked_tasks(parent: Node) -> Node:
    """The workflow or step, with the tasks listed at any depth checked and their values read as text."""

    entries = dict(parent.entries)
    for key, inner in parent.entries.items():
        if fold(key) in ("steps", "parallel", "tasks") and inner.items:
            read = _task if fold(key) == "tasks" else with_checked_tasks
            entries[key] = replace(inner, value=[read(item) for item in inner.items])
    return replace(parent, value=entries) if entries else parent


def _task(node: Node) -> Node:
    """Checks a task's keys, which no model does before a run. Scalars become text, so the id `1` is "1"."""
    entries = {}
    for key, child in known_keys(node, TaskSpec.model_fields, "a task").items():
        if child.items:
            entries[key] = replace(child, value=[replace(item, plain=False) for item in child.items])
        elif not child.null:
            entries[key] = replace(child, plain=False)
    if "id" not in entries:
        raise node.error('a task needs a value for "id".')
    return replace(node, value=entries)
