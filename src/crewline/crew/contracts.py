"""Reads a contract of the user's own, which is a JSON Schema."""

import json
from collections.abc import Iterator

from pydantic import JsonValue

from crewline.crew.layers import Source
from crewline.model.contracts import Contract
from crewline.model.errors import BadInput


def read_contract(name: str, source: Source) -> dict[str, JsonValue]:
    from jsonschema import SchemaError
    from jsonschema.validators import validator_for
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    if name.lower() in list(Contract):
        raise BadInput(f'"{name}" is a built-in contract. Give yours another name.', source.shown)
    try:
        schema = json.loads(source.text())
        if not isinstance(schema, dict) or schema.get("type", "object") != "object":
            raise BadInput(
                'a contract must be the JSON Schema of an object, with "type": "object".', source.shown
            )
        validator_for(schema).check_schema(schema)
        resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
        for reference in _references(schema):
            resolver.lookup(reference)
    except json.JSONDecodeError as error:
        raise BadInput(f"not valid JSON: {error.msg}.", source.shown, error.lineno) from None
    except SchemaError as error:
        raise BadInput(
            f"not a valid JSON Schema, at {error.json_path}: {error.message}", source.shown
        ) from None
    except Unresolvable as error:
        message = (
            f'the $ref "{error.ref}" leads to nothing in this file. A contract can\'t refer to other files.'
        )
        raise BadInput(message, source.shown) from None
    except RecursionError:
        raise BadInput("the schema is nested too deeply. Simplify it.", source.shown) from None
    return schema


def _references(value: JsonValue) -> Iterator[str]:
    if isinstance(value, dict) and isinstance(reference := value.get("$ref"), str):
        yield reference
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _references(inner)
