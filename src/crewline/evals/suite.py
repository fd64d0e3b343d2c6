"""Reads a suite: a folder with one TOML file for each case."""

import re
import tomllib
from pathlib import Path, PureWindowsPath

from pydantic import ConfigDict, Field, ValidationError, field_validator

from crewline import builtin
from crewline.crew.layers import read_text
from crewline.model.base import Command, Record
from crewline.model.errors import BadInput


class EvalCase(Record):
    model_config = ConfigDict(extra="forbid")

    task: str = Field(min_length=1)
    gate: Command
    setup: Command | None = None
    project: dict[str, str]
    hidden: dict[str, str] = Field(min_length=1)
    solution: dict[str, str] = {}

    @field_validator("project", "hidden", "solution")
    @classmethod
    def _inside(cls, files: dict[str, str]) -> dict[str, str]:
        for name in files:
            path = PureWindowsPath(name.lower())  # it knows both kinds of slash
            if path.anchor or not path.parts or {"..", ".git", ".ai"} & set(path.parts):
                raise ValueError(f'"{name}" must be a path inside the project, and not in .git or .ai')
        return files


def find_suite(name: str) -> Path:
    shipped = Path(builtin.__file__).parent / "suites"
    for folder in (Path(name), shipped / name):
        if any(folder.glob("*.toml")):
            return folder.resolve()
    raise BadInput("no folder with cases (*.toml). The built-in suite is called starter.", name)


def read_cases(folder: Path) -> dict[str, EvalCase]:
    return {file.stem: _read(file) for file in sorted(folder.glob("*.toml"))}


def _read(file: Path) -> EvalCase:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", file.stem):
        raise BadInput("name a case with small letters, digits, - and _.", file)
    try:
        return EvalCase.model_validate(tomllib.loads(read_text(file, str(file))))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(str(error), file) from None
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f'"{first["loc"][0]}": {first["msg"].removeprefix("Value error, ")}.', file) from None
