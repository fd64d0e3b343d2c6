"""What code checks in a plan, and how a person reads and edits one."""

import io
from collections.abc import Collection, Sequence

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import walk_tree

from crewline.model.base import Form
from crewline.model.errors import BadInput
from crewline.model.syntax.forms import fill
from crewline.model.syntax.yamltext import parse
from crewline.model.task import Mode, Task, TaskSpec, check_graph
from crewline.model.text import typed


class _Edited(Form):
    tasks: list[TaskSpec]


def plan_fault(tasks: Sequence[TaskSpec], landed: Collection[str] = ()) -> str | None:
    if not tasks and not landed:
        return "it has no tasks."
    if not all(task.id.strip() for task in tasks):
        return "a task has an empty id."
    try:
        check_graph([Task.model_validate(task.model_dump()) for task in tasks], landed)
    except BadInput as error:
        return str(error)
    return None


def as_markdown(tasks: Sequence[TaskSpec]) -> str:
    """All that approving the plan agrees to, `verify` and `edits_tests` above all."""
    parts = []
    for task in tasks:
        facts = {
            "After": ", ".join(task.depends_on),
            "Covers the spec's criteria": ", ".join(map(str, task.covers)),
            "Tier": task.tier,
            "Asks you before it starts and lands": "yes" if task.mode is Mode.HITL else "",
            "May change the existing tests": ", ".join(f"`{glob}`" for glob in task.edits_tests),
            "Runs, to verify": f"`` {typed(task.verify)} ``" if task.verify else "",
        }
        lines = [f"- [ ] {criterion}" for criterion in task.criteria]
        lines += [f"- {label}: {value}" for label, value in facts.items() if value]
        parts += [f"## {task.id}: {task.title}".rstrip(": "), task.body.strip(), "\n".join(lines)]
    return "\n\n".join(filter(None, parts))


def as_yaml(tasks: Sequence[TaskSpec]) -> str:
    document = {
        "tasks": [
            task.model_dump(mode="json", exclude_defaults=True, exclude={"serves", "issue"}) for task in tasks
        ]
    }
    walk_tree(document)  # long text as blocks
    text = io.StringIO()
    YAML().dump(document, text)
    return text.getvalue()


def from_yaml(text: str, landed: Collection[str] = ()) -> list[TaskSpec]:
    tasks = fill(_Edited, parse(text, "your plan"), "a plan").tasks
    if fault := plan_fault(tasks, landed):
        raise BadInput(fault, "your plan")
    return tasks
