"""JSON Schemas of the files that people write, for their editors."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from crewline.crew import roles
from crewline.crew.checks import unknown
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


class _AsTyped(GenerateJsonSchema):
    """Describes what people may type. The loader is more lenient than the models that it fills."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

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
        for key, described in schema["properties"].items():
            if (field := Role.model_fields.get(key)) and field.description:
                described.setdefault("description", field.description)
    return {"$schema": _AsTyped.schema_dialect, **schema, "title": f"crewline {name}"}


def _let_names_give_kinds(schema: dict[str, Any]) -> None:
    """A backend that is named after its kind, such as `claude`, needs no `kind`."""
    backend = {"$ref": "#/$defs/BackendSettings"}
    schema["$defs"]["BackendSettings"].pop("required")
    schema["properties"]["backends"]["anyOf"][0] |= {
        "properties": {kind.value: {"anyOf": [backend, {"type": "null"}]} for kind in BackendKind},
        "additionalProperties": backend | {"required": ["kind"]},
    }
