"""Tables of the keys of a pydantic model, and of the values of an enum."""

import json
from collections.abc import Collection, Iterator
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from pydantic import BaseModel, JsonValue
from pydantic.fields import FieldInfo

from crewline.setup.schemas import attribute_docstrings, key_descriptions
from reference_pages.markdown import code, prose, table

_NOUNS = {str: "text", int: "integer", float: "number", bool: "boolean", list: "list", dict: "mapping"}


def section(heading: str, model: type[BaseModel], *, without: Collection[str] = ()) -> Iterator[str]:
    """A heading, the model's docstring, and its keys."""
    yield heading
    yield prose(model.__doc__)
    yield from keys(model, without=without, below=heading)


def keys(model: type[BaseModel], *, without: Collection[str] = (), below: str = "##") -> Iterator[str]:
    """A table with each key's first paragraph. Any more goes in a subsection of the heading `below`."""
    descriptions, rows, subsections = key_descriptions(model), [], []
    required_first = sorted(model.model_fields.items(), key=lambda each: not each[1].is_required())
    for name, field in required_first:
        key = field.alias or name
        if name in without:
            continue
        summary, _, details = prose(descriptions.get(key)).partition("\n\n")
        if details:
            subsections += [f"#{below.split()[0]} `{key}`", summary, details]
            summary += " See below."
        rows.append([f"`{key}`", _type(field.annotation), _default(field), summary])
    yield table(("key", "type", "default", "meaning"), rows)
    yield from subsections


def fields(model: type[BaseModel]) -> str:
    """A table for JSON that crewline writes, which has no defaults."""
    descriptions = key_descriptions(model)
    rows = (
        [f"`{name}`", _type(field.annotation), prose(descriptions.get(name))]
        for name, field in model.model_fields.items()
    )
    return table(("field", "type", "meaning"), rows)


def values(enum: type[Enum], heading: str = "value") -> Iterator[str]:
    if enum.__doc__:
        yield prose(enum.__doc__)
    meanings = attribute_docstrings(enum)
    yield table((heading, "meaning"), ([f"`{each.value}`", prose(meanings.get(each.name))] for each in enum))


def docstring_of(owner: object, attribute: str) -> str:
    return prose(attribute_docstrings(owner).get(attribute))


def _type(annotation: object) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is JsonValue:
        return "any"
    if origin is Annotated:
        return _type(arguments[0])
    if origin is Literal:
        return code(arguments)
    if origin in (Union, UnionType):
        return " or ".join(_type(each) for each in arguments if each is not NoneType)
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return code(each.value for each in annotation)
    return _NOUNS.get(origin or annotation, "mapping")


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    default = field.default
    if isinstance(default, bool | int | float):
        return f"`{json.dumps(default)}`"
    if default and isinstance(default, str):
        return f"`{default}`"
    if default and isinstance(default, list) and all(isinstance(each, str) for each in default):
        return f"`[{', '.join(default)}]`"
    return ""
