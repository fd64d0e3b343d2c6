"""Compares a run's crew with the one that is in `.ai/` now."""

from collections.abc import Iterator, Mapping

from pydantic import JsonValue

from crewline.journal.state import RunView
from crewline.model import keys
from crewline.model.crew import Crew
from crewline.model.workflow import Step, Workflow
from crewline.runs.targets import uses_forge


def why_workflows_cant_change(view: RunView, old: Crew, new: Crew, lists: set[str]) -> str | None:
    """Why the run can't follow the new crew's workflows. None if it can.

    Steps that have begun may differ only in their prompts. `lists` has the steps whose tasks the run already
    knows.
    """
    if uses_forge(new) != uses_forge(old):
        return "the new workflows start or stop using a forge"
    begun_ids = lists | {part for key in view.checkpoints for part in keys.first_pass(key).split("/")}
    for name, workflow in old.workflows.items():
        begun = [number for number, step in enumerate(workflow.steps, start=1) if step.id in begun_ids]
        other = new.workflows.get(name)
        if begun and (other is None or _outline(workflow) != _outline(other)):
            return f"the workflow {name} has begun, and its top-level keys have changed"
        if begun and other:
            count = begun[-1] if name == view.started.workflow else None
            if _shapes(workflow.steps[:count]) != _shapes(other.steps[:count]):
                return f"steps of the workflow {name} that have already begun were changed"
    return None


def _outline(workflow: Workflow) -> object:
    """The workflow's top-level keys that can't change once it has begun."""
    return workflow.model_dump(include={"autonomy", "pull_request", "reads_file", "inputs", "vars", "output"})


def _shapes(steps: list[Step]) -> JsonValue:
    """The steps without their prompts."""

    def without_prompts(value: JsonValue) -> JsonValue:
        if isinstance(value, dict):
            return {name: without_prompts(each) for name, each in value.items() if name != "prompt"}
        return [without_prompts(each) for each in value] if isinstance(value, list) else value

    return [without_prompts(step.model_dump(mode="json")) for step in steps]


def differences(old: Crew, new: Crew) -> list[str]:
    """The names of what differs, such as `backends.claude.model` or `the role developer`."""
    changes = list(_changed_keys(_settings(old), _settings(new)))
    for what, before, after in (
        ("the role", old.roles, new.roles),
        ("the workflow", old.workflows, new.workflows),
        ("the rule", old.rules, new.rules),
        ("the template", old.templates, new.templates),
        ("the contract", old.contracts, new.contracts),
    ):
        changes += [
            f"{what} {name}" for name in sorted({*before, *after}) if before.get(name) != after.get(name)
        ]
    return changes + ["the memory"] * (old.memory != new.memory)


def _settings(crew: Crew) -> dict[str, JsonValue]:
    backends = {name: backend.without_secrets() for name, backend in crew.settings.backends.items()}
    return crew.settings.model_copy(update={"backends": backends}).model_dump(mode="json")


def _changed_keys(
    old: Mapping[str, JsonValue], new: Mapping[str, JsonValue], path: str = ""
) -> Iterator[str]:
    for name in dict.fromkeys([*old, *new]):
        before, after = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from _changed_keys(before, after, f"{path}{name}.")
        elif before != after:
            yield f"{path}{name}"
