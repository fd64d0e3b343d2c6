"""The JSON Schemas for editors."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from crewline import builtin
from crewline.setup.schemas import MODELS, schema_of

SCHEMAS = Path(__file__).parents[2] / "schemas"
BUILT_IN = Path(builtin.__file__).parent
safe_load = YAML(typ="safe").load


def validator(name):
    return Draft202012Validator(json.loads((SCHEMAS / f"{name}.json").read_text()))


@pytest.mark.parametrize("name", MODELS)
def test_the_committed_schema_is_current(name):
    assert validator(name).schema == schema_of(name), f"crewline schema {name} > schemas/{name}.json"
    Draft202012Validator.check_schema(schema_of(name))


@pytest.mark.parametrize("file", sorted(BUILT_IN.glob("workflows/*.yaml")), ids=lambda file: file.stem)
def test_a_built_in_workflow_is_valid(file):
    validator("workflow").validate(safe_load(file.read_text()))


@pytest.mark.parametrize(
    ("name", "text", "is_valid"),
    [
        ("settings", "{backends: {claude: {model: opus}, codex: null}, review: code-reviewer}", True),
        ("settings", "{backends: {mine: {model: opus}}}", False),
        ("settings", "{gatez: []}", False),
        ("workflow", "{steps: [{id: a, workflow: b, if: x, with: {n: 1}}]}", True),
        ("workflow", "{steps: [{id: a, agent: b, run: c}]}", False),
        ("role", "{tools: 'Read, Grep', rules: style, color: red}", True),
        ("role", "{tier: boss}", False),
        ("task", "{id: 2, depends_on: 1}", True),
    ],
)
def test_what_people_type(name, text, is_valid):
    assert validator(name).is_valid(safe_load(text)) is is_valid
