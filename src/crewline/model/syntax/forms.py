"""Fills a model from a YAML tree. The field's type says what a scalar means, and errors name the line."""

import json
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, JsonValue, Tag, ValidationError
from pydantic.fields import FieldInfo

from crewline.model.errors import suggestion
from crewline.model.syntax.yamltext import Node, fold

M = TypeVar("M", bound=BaseModel)

_DEFAULT = object()
_LARGEST = 10**18
_LONGEST_S = 1e9  # 31 years
_NOUNS: dict[object, str] = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
}


def fill(model: type[M], node: Node, what: str = "the file") -> M:
    """Make a `model` from a mapping. The result's `model_fields_set` holds the keys that were typed."""
    fields = _fields(model)
    typed = known_keys(node, fields, what)
    values = {key: _value(child, fields[key].annotation, key) for key, child in typed.items()}
    try:
        filled = model.model_validate({key: value for key, value in values.items() if value is not _DEFAULT})
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0]) if first["loc"] else ""
        if first["type"] == "missing":
            raise node.at(key).error(f'{what} needs a value for "{key}".') from None
        reason = first["msg"].removeprefix("Value error, ").removeprefix("Input ").split(", unable to")[0]
        found = f", not {_shown(typed[key])}" if key in typed else ""
        raise node.at(key).error(f'"{key}" {reason}{found}.' if key else f"{reason}.") from None
    return _within_range(filled, typed)


def _within_range(filled: M, typed: Mapping[str, Node]) -> M:
    """JSON has no infinity, and clocks and databases overflow long before Python's numbers do."""
    shortened: dict[str, float | None] = {}
    for name, field in type(filled).model_fields.items():
        key, value = field.alias or name, getattr(filled, name)
        if key not in typed or not isinstance(value, int | float):
            continue
        if key.endswith("_s") and value > _LONGEST_S:
            shortened[name] = _LONGEST_S
        elif value >= _LARGEST and field.default is None:  # such a limit is no limit
            shortened[name] = None
        elif not abs(value) < _LARGEST:  # true of "nan" too
            raise typed[key].error(f'"{key}" should be a number below 10^18, not {_shown(typed[key])}.')
    return filled.model_copy(update=shortened) if shortened else filled


def _fields(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """A model's fields by the key that a person types, which may be a word that Python reserves."""
    return {field.alias or name: field for name, field in model.model_fields.items()}


def known_keys(node: Node, known: Collection[str], what: str) -> dict[str, Node]:
    """A mapping's entries under our spelling of their keys. Any other key is an error."""
    if not node.null and not isinstance(node.value, dict):
        raise node.error(f'{what} must be "key: value" lines, not {_shown(node)}.')
    spelling = {fold(key): key for key in known}
    found: dict[str, Node] = {}
    for typed, child in node.entries.items():
        key = spelling.get(fold(typed))
        if key is None:
            hint = suggestion(typed, known) or f" The keys here are: {', '.join(known)}."
            raise child.error(f'unknown key "{typed[:80]}".{hint}')
        if key in found:
            raise child.error(f'repeated key "{key}": it is also on line {found[key].line}.')
        found[key] = child
    return found


def near_miss(word: str, known: Collection[str]) -> str | None:
    """The known word of which `word` is a misspelling, if any.

    This is stricter than a suggestion, since it causes an error.
    """
    spelling = {fold(key): key for key in known}
    folded = fold(word)
    if not 4 <= len(folded) <= 40:
        return None
    shuffled = [key for key in spelling if sorted(key) == sorted(folded)]
    close = shuffled or get_close_matches(folded, spelling, n=1, cutoff=0.8)
    return spelling[close[0]] if close else None


def _union_members(annotation: object, tag: str = "") -> Iterator[tuple[str, object]]:
    """The members of a union, each with the key that selects it, if it has one."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        yield from _union_members(arguments[0], next((a.tag for a in arguments if isinstance(a, Tag)), tag))
    elif origin in (Union, UnionType):
        for member in arguments:
            yield from _union_members(member, tag)
    else:
        yield tag, annotation


def _value(node: Node, annotation: object, key: str) -> object:
    if annotation is JsonValue:
        return _untyped(node)
    options = list(_union_members(annotation))
    kinds = {get_origin(option) or option: option for _, option in options}
    models = {tag: kind for tag, kind in options if isinstance(kind, type) and issubclass(kind, BaseModel)}

    if node.null:
        if NoneType in kinds:
            return None
        if str not in kinds or not node.value:  # where only text will do, "null" is text
            return _empty_value(node, kinds, models, key)
    if isinstance(node.value, dict):
        if models:
            return fill(_chosen_model(node, models, key), node, f'this entry of "{key}"')
        if dict in kinds:
            return _mapping(node, kinds[dict], key)
    elif isinstance(node.value, list):
        if list in kinds:
            return _list(node.value, kinds[list], key)
    elif words := _choices(kinds):
        return _choice(node, node.value, words, key)
    elif kinds.keys() & {str, int, float, bool}:
        return node.value  # pydantic reads numbers and booleans from text
    elif list in kinds and get_args(kinds[list]) == (str,):
        return [node.value] if node.value else []

    wanted = dict.fromkeys(_noun(option) for option in kinds.values() if option is not NoneType)
    hint = ' If it is text that contains ": " or brackets, put it in quotes.' if str in kinds else ""
    raise node.error(f'"{key}" takes {" or ".join(wanted)} here, not {_shown(node)}.{hint}')


def _empty_value(
    node: Node, kinds: Mapping[object, object], models: Mapping[str, type[BaseModel]], key: str
) -> object:
    """What a key with no value means."""
    if str in kinds:
        return _DEFAULT
    if "" in models:
        return fill(models[""], node, f'this entry of "{key}"')
    return [] if list in kinds else {} if dict in kinds else _DEFAULT


def _list(items: list[Node], annotation: object, key: str) -> list[object]:
    [member] = get_args(annotation)
    return [_value(item, member, key) for item in items if item.value != "" or not item.plain]


def _mapping(node: Node, annotation: object, key: str) -> dict[str, object]:
    names, member = get_args(annotation)
    words = _choices({names: names})
    entries = known_keys(node, words, f'"{key}"') if words else node.entries
    return {name: _value(child, member, name) for name, child in entries.items()}


def _chosen_model(node: Node, models: Mapping[str, type[BaseModel]], key: str) -> type[BaseModel]:
    """The member of a union that a mapping's keys select."""
    if "" in models:
        return models[""]
    present = [tag for tag in models if node.get(tag)]
    if len(present) == 1:
        return models[present[0]]
    if not present:
        known_keys(node, {name: None for model in models.values() for name in _fields(model)}, key)
    found = f" This one has {' and '.join(present)}." if present else ""
    raise node.error(f'each entry of "{key}" needs exactly one of: {", ".join(models)}.{found}')


def _choices(kinds: Mapping[object, object]) -> dict[str, object]:
    """The values of an enum or a literal, by their text."""
    for kind, option in kinds.items():
        if kind is Literal:
            return {str(value): value for value in get_args(option)}
        if isinstance(kind, type) and issubclass(kind, Enum):
            return {str(member.value): member for member in kind}
    return {}


def _choice(node: Node, typed: str, words: Mapping[str, object], key: str) -> object:
    for word, value in words.items():
        if fold(word) == fold(typed):
            return value
    raise node.error(f'"{key}" can\'t be {_shown(node)}.{suggestion(typed, words)} Use: {", ".join(words)}.')


def _untyped(node: Node) -> JsonValue:
    """The JSON value of a node whose field has no particular type."""
    if isinstance(node.value, dict):
        return {key: _untyped(child) for key, child in node.value.items()}
    if isinstance(node.value, list):
        return [_untyped(child) for child in node.value]
    if node.null:
        return None
    if node.plain and node.value.lower() in ("true", "false"):
        return node.value.lower() == "true"
    if node.plain and node.value.lstrip("-")[:1].isdigit():
        try:
            number: JsonValue = json.loads(node.value)
        except ValueError:
            return node.value
        if str(number) == node.value:  # 1.10 stays text: as a number it would be printed as 1.1
            return number
    return node.value


def _noun(option: object) -> str:
    kind = get_origin(option) or option
    return " or ".join(_choices({kind: option})) or _NOUNS.get(kind, '"key: value" lines')


def _shown(node: Node) -> str:
    if isinstance(node.value, str):
        return f'"{node.value[:80]}"'
    return "a list" if isinstance(node.value, list) else "a mapping"
