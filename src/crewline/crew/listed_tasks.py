"""Tasks that a workflow lists in a step. They stay raw until a run has filled in their templates."""

from collections.abc import Iterator
from dataclasses import replace

from crewline.model.syntax.forms import known_keys
from crewline.model.syntax.yamltext import Node, fold
from crewline.model.task import TaskSpec


def templates_in(node: Node) -> Iterator[Node]:
    if isinstance(node.value, str):
        yield node
    for child in node.items:
        yield from templates_in(child)
    for key, child in node.entries.items():
        if key != "verify" or child.items:  # text for the shell is never a template
            yield from templates_in(child)


def with_task_text(parent: Node) -> Node:
    """Their keys are checked here, since no model reads them before a run."""

    def changed(key: str, items: list[Node]) -> Node:
        entries = {k: replace(v, value=items) if fold(k) == key else v for k, v in parent.entries.items()}
        return replace(parent, value=entries)

    for key in ("steps", "parallel", "tasks"):
        if (inner := parent.get(key)) and inner.items:
            parent = changed(
                key, [(_task if key == "tasks" else with_task_text)(item) for item in inner.items]
            )
    return parent


def _task(node: Node) -> Node:
    """With every scalar as text, so that the id `1` is not a number."""
    entries = {}
    for key, child in known_keys(node, TaskSpec.model_fields, "a task").items():
        if child.items:
            entries[key] = replace(child, value=[replace(item, plain=False) for item in child.items])
        elif not child.null:
            entries[key] = replace(child, plain=False)
    if "id" not in entries:
        raise node.error('a task needs a value for "id".')
    return replace(node, value=entries)
