"""GitHub's published OpenAPI description: what a request and a reply may be, and its examples."""

import functools
import json
import os
import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from jsonschema import Draft7Validator

_FILE = Path(__file__).parent.parent / ".tools" / "openapi" / "api.github.com.json"
# Any operation can give these, and the description lists them only here and there.
_ANYWHERE = (401, 403, 429, 502)


@functools.cache
def description():
    if not _FILE.exists():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("GitHub's OpenAPI description is not in .tools/openapi. Run scripts/test.")
    return json.loads(_FILE.read_bytes())


@functools.cache
def _component(ref):
    return _inlined(functools.reduce(dict.get, ref.split("/")[1:], description()))


def _inlined(node):
    """As JSON Schema, which has no `nullable`."""
    if isinstance(node, list):
        return [_inlined(each) for each in node]
    if not isinstance(node, dict):
        return node
    made = _component(node["$ref"]) if "$ref" in node else {k: _inlined(v) for k, v in node.items()}
    return {"if": {"type": "null"}, "else": made} if node.get("nullable") is True else made


def example(name):
    return _component(f"#/components/examples/{name}")["value"]


@functools.cache
def _routes():
    """A fixed word wins over a parameter."""
    paths = sorted(description()["paths"], key=lambda path: path.count("{"))
    return [(re.sub(r"\{([^}]+)\}", "([^/]+)", path), path) for path in paths if path.startswith("/repos/")]


@functools.cache
def _operation(method, path):
    return _inlined(description()["paths"][path][method.lower()])


@functools.cache
def find(method, path):
    """The operation, and the texts of the path's parameters."""
    for pattern, template in _routes():
        if template.count("/") == path.count("/") and (found := re.fullmatch(pattern, path)):
            names = re.findall(r"\{([^}]+)\}", template)
            return _operation(method, template), dict(zip(names, map(unquote, found.groups()), strict=True))
    raise AssertionError(f"GitHub has no {path}")


def check_request(operation, given, body):
    """Stricter than the description: a name that it does not list is an error. Gives the typed parameters."""
    known = {each["name"]: each for each in operation["parameters"]}
    assert given.keys() <= known.keys(), f"unknown parameters: {given.keys() - known.keys()}"
    assert all(name in given for name, each in known.items() if each.get("required"))
    typed = {}
    for name, text in given.items():
        schema = known[name]["schema"]
        typed[name] = int(text) if schema.get("type") == "integer" else text
        _validate(schema, typed[name])
    if "requestBody" not in operation:
        assert body is None
        return typed
    schema = operation["requestBody"]["content"]["application/json"]["schema"]
    _validate(schema, body)
    forms = schema.get("oneOf") or [schema.get("else", schema)]
    unknown = body.keys() - {name for form in forms for name in form.get("properties", {})}
    assert not unknown, f"unknown fields: {unknown}"
    return typed


def check_reply(operation, status, body):
    if str(status) not in operation["responses"]:
        assert status in _ANYWHERE, f"{operation['operationId']} never gives {status}"
        _validate(_component("#/components/schemas/basic-error"), body)
    elif content := operation["responses"][str(status)].get("content"):
        _validate(content["application/json"]["schema"], body)
    else:
        assert not body


def _validate(schema, value):
    errors = [
        f"{error.json_path}: {error.message[:200]}" for error in Draft7Validator(schema).iter_errors(value)
    ]
    assert not errors, sorted(set(errors))[:20]
