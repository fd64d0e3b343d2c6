"""Whether a workflow can do without TEXT."""

from collections.abc import Iterator, Mapping

from crewline.model.syntax.templates import BadTemplate, as_template, names, tested_names
from crewline.model.workflow import CallStep, Workflow, walk

_SHELL_TEXT = ("run", "effect", "check", "undo", "fallback")
"""As text, and not as a list, these are for the shell and are never templates."""


def needs_text(workflows: Mapping[str, Workflow], name: str) -> bool:
    """Whether a template reads `input`, and none allows for it to be empty, as `{% if input %}` does."""
    workflow, is_read = workflows[name], False
    templates = list(workflow.output.values())
    for step in walk(workflow.steps):
        if step.condition and "input" in names(as_template(step.condition)):
            return False
        fields = step.model_dump(exclude={"each", "steps", "parallel"})
        if isinstance(step, CallStep) and step.input == CallStep.model_fields["input"].default:
            is_read = is_read or needs_text(workflows, step.workflow)
            del fields["input"]
        templates += _texts(fields)
    for template in (each for each in templates if "input" in each):
        try:
            if "input" in tested_names(template):
                return False
            is_read = is_read or "input" in names(template)
        except BadTemplate:  # the loader has checked every template, so this is plain text
            continue
    return is_read


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for each in value:
            yield from _texts(each)
    elif isinstance(value, dict):
        for key, each in value.items():
            if not (key in _SHELL_TEXT and isinstance(each, str)):
                yield from _texts(each)
