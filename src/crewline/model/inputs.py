"""A workflow's typed inputs."""

import json
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import FiniteFloat, JsonValue, TypeAdapter, ValidationError

from crewline.model.base import Form
from crewline.model.errors import BadInput, suggestion

_TYPES: dict[str, Any] = {"text": str, "integer": int, "number": FiniteFloat, "boolean": bool}


class Input(Form):
    """A named value, given by `crewline run --set NAME=VALUE` or by the key `with` of a `workflow` step."""

    type: Literal["text", "integer", "number", "boolean", "list"] = "text"
    """The value's type. On the command line, a list is JSON or is separated by commas."""
    default: JsonValue = None
    """The value to use if none is given. An input with no default is required."""
    description: str = ""
    """What the input is for."""

    def typed(self, value: object) -> JsonValue:
        if self.type == "text" and isinstance(value, int | float):
            return json.dumps(value)
        if self.type != "list":
            found: JsonValue = TypeAdapter(_TYPES[self.type]).validate_python(value)
            return found
        items = TypeAdapter(list[JsonValue])
        if not isinstance(value, str):
            return items.validate_python(value)
        if value.lstrip().startswith("["):
            return items.validate_json(value)
        return [word for part in value.split(",") if (word := part.strip())]


def bind(workflow: str, inputs: Mapping[str, Input], given: Mapping[str, object]) -> dict[str, JsonValue]:
    """The value of each of a workflow's inputs, checked against its type."""
    for name in given.keys() - inputs.keys():
        hint = suggestion(name, inputs) or f" It has: {', '.join(inputs) or 'none'}."
        raise BadInput(f'the workflow {workflow} has no input "{name}".{hint}')
    values = {}
    for name, wanted in inputs.items():
        if (value := given.get(name, wanted.default)) is None:
            raise BadInput(f'the workflow {workflow} needs the input "{name}". {wanted.description}'.strip())
        try:
            values[name] = wanted.typed(value)
        except ValidationError:
            raise BadInput(
                f'the input "{name}" is of type {wanted.type}, so it can\'t be {value!r:.80}.'
            ) from None
    return values
