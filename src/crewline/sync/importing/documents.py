"""Parses JSON, TOML and YAML files into the same kind of tree."""

import json
import tomllib

from crewline.model.errors import BadInput
from crewline.model.syntax.yamltext import Node, parse
from crewline.model.text import storable
from crewline.sync.jsonc import plain_json


def read_tree(text: str, file: str) -> Node:
    try:
        if file.endswith(".toml"):
            return _node(tomllib.loads(text), file)
        if file.endswith((".json", ".jsonc")) or text.lstrip().startswith("{"):
            return _node(json.loads(plain_json(text).rstrip() or "{}", strict=False), file)
    except json.JSONDecodeError as error:
        raise BadInput(f"not valid JSON: {error.msg}.", file, error.lineno) from None
    except ValueError as error:
        raise BadInput(f"it can't be read: {error}.", file) from None
    except RecursionError:
        raise BadInput("it is nested too deeply.", file) from None
    return parse(text, file)


def _node(value: object, file: str) -> Node:
    if isinstance(value, dict):
        return Node({key: _node(each, file) for key, each in value.items()}, file, 1)
    if isinstance(value, list):
        return Node([_node(each, file) for each in value], file, 1)
    if isinstance(value, str):  # JSON can escape a lone surrogate, which can't be written as UTF-8
        return Node(storable(value).replace("\0", ""), file, 1)
    return Node(json.dumps(value, default=str), file, 1, plain=True)
