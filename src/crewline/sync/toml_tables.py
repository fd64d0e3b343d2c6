"""Changes single tables of a TOML file."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass

import tomlkit
from pydantic import JsonValue

from crewline.sync.marks import WORDS, newline_of


@dataclass(frozen=True)
class TomlTables:
    key: str

    def read(self, text: str) -> dict[str, JsonValue]:
        if not isinstance(held := tomllib.loads(text).get(self.key, {}), dict):
            raise ValueError(f'"{self.key}" is not a table')
        return held

    def edit(self, text: str, changes: Mapping[str, JsonValue]) -> str:
        """As text, since tomlkit drops the comments that follow a table along with it."""
        newline, present = newline_of(text), self.read(text)
        for name, value in changes.items():
            new = "" if value is None else self._spelt(name, value).replace("\n", newline)
            if name not in present:
                text += newline * (bool(text) + bool(text and not text.endswith("\n"))) + new
            elif (old := self._spelt(name, present[name]).replace("\n", newline)) in text:
                text = text.replace(old if new or newline * 2 + old not in text else newline + old, new, 1)
            else:
                raise ValueError(f'the table "{name}" was laid out anew. Delete it, and sync again')
        return text

    def _spelt(self, name: str, value: JsonValue) -> str:
        pairs = value.items() if isinstance(value, dict) else ()
        lines = "".join(f"{_key(key)} = {_inline(each)}\n" for key, each in pairs)
        return f"[{self.key}.{_key(name)}] # {WORDS}\n{lines}"


def _key(name: str) -> str:
    return tomlkit.key(name).as_string()


def _inline(value: JsonValue) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_inline(each)}" for key, each in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
