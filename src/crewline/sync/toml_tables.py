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
    """The tables under `key`, such as `[mcp_servers.docs]`."""

    key: str

    def read(self, text: str) -> dict[str, JsonValue]:
        if not isinstance(tables := tomllib.loads(text).get(self.key, {}), dict):
            raise ValueError(f'"{self.key}" is not a table')
        return tables

    def edit(self, text: str, changes: Mapping[str, JsonValue]) -> str:
        """Edits the text directly, since tomlkit would drop the comments that follow a removed table."""
        newline, present = newline_of(text), self.read(text)
        for name, value in changes.items():
            new = "" if value is None else self._table_text(name, value).replace("\n", newline)
            if name not in present:
                if text:  # end its last line, and leave a blank one
                    text += newline if text.endswith("\n") else newline * 2
                text += new
            elif (old := self._table_text(name, present[name]).replace("\n", newline)) in text:
                removes_blank_line = not new and newline * 2 + old in text
                text = text.replace(newline + old if removes_blank_line else old, new, 1)
            else:
                raise ValueError(
                    f'the table "{name}" was reformatted. Delete it, and run `crewline sync` again'
                )
        return text

    def _table_text(self, name: str, value: JsonValue) -> str:
        pairs = value.items() if isinstance(value, dict) else ()
        lines = "".join(f"{_key(key)} = {_inline(each)}\n" for key, each in pairs)
        return f"[{self.key}.{_key(name)}] # {WORDS}\n{lines}"


def _key(name: str) -> str:
    return tomlkit.key(name).as_string()


def _inline(value: JsonValue) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_inline(each)}" for key, each in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
