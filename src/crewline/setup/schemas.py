"""JSON Schemas of the files that people write, for their editors."""

import ast
import inspect
from itertools import pairwise
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from crewline.crew import roles
from crewline.crew.checks import unknown
from crewline.model.base import Record
from crewline.model.errors import BadInput
from crewline.model.role import Role
from crewline.model.settings import BackendKind, Settings
from crewline.model.workflow import Workflow
from crewline.tasklists import markdown

MODELS: dict[str, type[BaseModel]] = {
    "settings": Settings,
    "workflow": Workflow,
    "role": roles.RoleFrontMatter,
    "task": markdown.TaskFrontMatter,
}


def _descriptions(model: type[BaseModel]) -> dict[str, str]:
    """The docstrings of a model's fields, by the key that a person types.

    pydantic can read them too, but does so on import, which every command would wait for.
    """
    found = {}
    for kind in (each for each in reversed(model.__mro__) if issubclass(each, Record)):
        [definition] = ast.parse(inspect.getsource(kind)).body
        assert isinstance(definition, ast.ClassDef)
        for pair in pairwise(definition.body):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    found[name] = inspect.cleandoc(text)
    return {field.alias or name: found[name] for name, field in model.model_fields.items() if name in found}


def _describe(schema: dict[str, Any], model: type[BaseModel]) -> None:
    for key, text in _descriptions(model).items():
        if key in schema["properties"]:
            schema["properties"][key].setdefault("description", text)


class _AsTyped(GenerateJsonSchema):
    """Describes what people may type. The loader is more lenient than the models that it fills."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> dict[str, Any]:
        made = super().model_schema(schema)
        _describe(made, schema["cls"])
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
    if name == "role":
        _describe(schema, Role)
    return {"$schema": _AsTyped.schema_dialect, **schema, "title": f"crewline {name}"}


def _let_names_give_kinds(schema: dict[str, Any]) -> None:
    """A backend that is named after its kind, such as `claude`, needs no `kind`."""
    backend = {"$ref": "#/$defs/BackendSettings"}
    schema["$defs"]["BackendSettings"].pop("required")
    schema["properties"]["backends"]["anyOf"][0] |= {
        "properties": {kind.value: {"anyOf": [backend, {"type": "null"}]} for kind in BackendKind},
        "additionalProperties": backend | {"required": ["kind"]},
    }
