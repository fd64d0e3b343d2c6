"""Parses JSON and keeps each value's position, to name its line or to change it in place."""

import json
import re
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from crewline.model.errors import BadInput
from crewline.model.filetext import decode, with_lf
from crewline.tasklists.splice import splice

_Model = TypeVar("_Model", bound=BaseModel)
# Numbers stay as typed, since an id may be written as 3 or "3", and 1.10 is not 1.1.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)
_BETWEEN = re.compile(r"[\s,:]*")


@dataclass(frozen=True)
class Value:
    """A JSON value and its span in `text`, which is the whole file."""

    text: str
    file: str | None
    start: int
    end: int
    value: object

    @property
    def line(self) -> int:
        return with_lf(self.text[: self.start]).count("\n") + 1

    def entries(self) -> "dict[str, Value]":
        parts = self._parts() if isinstance(self.value, dict) else []
        return {str(key.value): value for key, value in zip(parts[::2], parts[1::2], strict=True)}

    def items(self) -> "list[Value]":
        if not isinstance(self.value, list):
            raise BadInput("this must be a list of tasks, in square brackets.", self.file, self.line)
        return self._parts()

    def read(self, model: type[_Model]) -> _Model:
        if not isinstance(self.value, dict):
            raise BadInput("a task must be an object, in braces.", self.file, self.line)
        try:
            return model.model_validate({key: each for key, each in self.value.items() if each is not None})
        except ValidationError as error:
            first = error.errors()[0]
            key = str(first["loc"][0])
            raise BadInput(
                f'"{key}": {first["msg"]}.', self.file, self.entries().get(key, self).line
            ) from None

    def with_entry(self, data: bytes, key: str, literal: str) -> bytes:
        """The file's bytes, with this object's `key` set to the JSON text `literal`."""
        if old := self.entries().get(key):
            return splice(data, old.start, old.end, literal)
        first = self._parts()[0].start
        return splice(data, first, first, f'"{key}": {literal},{self.text[self.start + 1 : first] or " "}')

    def _parts(self) -> "list[Value]":
        """A list's items, or an object's keys and values in turn."""
        parts, end = [], self.start + 1
        while (gap := _BETWEEN.match(self.text, end)) and gap.end() < self.end - 1:
            value, end = _DECODER.raw_decode(self.text, gap.end())
            parts.append(Value(self.text, self.file, gap.end(), end, value))
        return parts


def parse(data: bytes, file: str | None) -> Value:
    text = decode(data, file)
    return _value(text, file, 0, len(text), 1)


def parse_lines(data: bytes, file: str | None) -> list[Value]:
    """JSON Lines: a value on each line that is not blank."""
    text = decode(data, file)
    lines = enumerate(re.finditer(r"([^\r\n]*+)(?:\r\n|\r|\n|\Z)", text), 1)
    return [_value(text, file, *line.span(1), number) for number, line in lines if line[1].strip()]


def _value(text: str, file: str | None, start: int, end: int, line: int) -> Value:
    part = text[start:end]
    try:
        value = _DECODER.decode(part)
        json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise BadInput(f"not valid JSON: {error.msg}.", file, line + error.lineno - 1) from None
    except UnicodeEncodeError:
        raise BadInput(
            "the file has a \\u escape that is only half of a character (a lone surrogate). Remove it.", file
        ) from None
    except RecursionError:
        raise BadInput("the JSON is nested too deeply.", file) from None
    return Value(text, file, end - len(part.lstrip()), start + len(part.rstrip()), value)
