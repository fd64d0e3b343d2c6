"""JSON Schemas of the files that people write, for their editors."""

import ast
import inspect
from functools import cache
from itertools import pairwise
from types import ModuleType
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from crewline.crew import roles
from crewline.crew.checks import unknown
from crewline.model.base import Record
from crewline.model.errors import BadInput
from crewline.model.role import Role
from crewline.model.settings import BackendKind, Settings
from crewline.model.task import Task
from crewline.model.workflow import Workflow
from crewline.tasklists import markdown

MODELS: dict[str, type[BaseModel]] = {
    "settings": Settings,
    "workflow": Workflow,
    "role": roles.RoleFrontMatter,
    "task": markdown.TaskFrontMatter,
}
_BECOMES: dict[type[BaseModel], type[BaseModel]] = {
    roles.RoleFrontMatter: Role,
    markdown.TaskFrontMatter: Task,
}
"""Front matter is described by the fields of the model that it is read into."""


@cache
def attribute_docstrings(owner: type | ModuleType) -> dict[str, str]:
    """The docstring after each assignment in a class or a module, by the assigned name.

    pydantic can read them too, but does so on import, which every command would wait for.
    """
    body = ast.parse(inspect.getsource(owner)).body
    found = {}
    for assignment, following in pairwise(body[0].body if isinstance(body[0], ast.ClassDef) else body):
        match assignment, following:
            case (
                ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]),
                ast.Expr(value=ast.Constant(value=str(text))),
            ):
                found[name] = inspect.cleandoc(text)
    return found


def key_descriptions(model: type[BaseModel]) -> dict[str, str]:
    """The docstrings of a model's fields, by the key that a person types."""
    found: dict[str, str] = {}
    for base in reversed(_BECOMES.get(model, model).__mro__):
        if issubclass(base, Record):
            found |= attribute_docstrings(base)
    if model is markdown.TaskFrontMatter:
        found["status"] = found["done"]
    return {field.alias or name: found[name] for name, field in model.model_fields.items() if name in found}


class _AsTyped(GenerateJsonSchema):
    """Describes what people may type. The loader is more lenient than the models that it fills."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> dict[str, Any]:
        made = super().model_schema(schema)
        for key, text in key_descriptions(schema["cls"]).items():
            made["properties"][key]["description"] = text
        return made

    def str_schema(self, schema: Any) -> dict[str, Any]:
        return {"type": ["string", "number", "boolean"]}  # `id: 1` and `run: true` are read as text

    def list_schema(self, schema: Any) -> dict[str, Any]:
        listed = super().list_schema(schema)
        return {"anyOf": [listed, {"allOf": [listed["items"], self.str_schema(schema)]}]}

    def default_schema(self, schema: Any) -> dict[str, Any]:
        """A key with a default may be left empty."""
        stated = self.generate_inner(schema["schema"])
        options = stated["anyOf"] if stated.keys() == {"anyOf"} else [stated]
        return {"anyOf": options if {"type": "null"} in options else [*options, {"type": "null"}]}


def schema_of(name: str) -> dict[str, Any]:
    if name not in MODELS:
        raise BadInput(unknown("schema", name, MODELS))
    schema = MODELS[name].model_json_schema(schema_generator=_AsTyped)
    if name == "settings":
        _let_names_give_kinds(schema)
    if name in ("role", "task"):
        schema["additionalProperties"] = True  # other tools keep their keys in the same front matter
    return {"$schema": _AsTyped.schema_dialect, **schema, "title": f"crewline {name}"}


def _let_names_give_kinds(schema: dict[str, Any]) -> None:
    """A backend that is named after its kind, such as `claude`, needs no `kind`."""
    backend = {"$ref": "#/$defs/BackendSettings"}
    schema["$defs"]["BackendSettings"].pop("required")
    schema["properties"]["backends"]["anyOf"][0] |= {
        "properties": {kind.value: {"anyOf": [backend, {"type": "null"}]} for kind in BackendKind},
        "additionalProperties": backend | {"required": ["kind"]},
    }
