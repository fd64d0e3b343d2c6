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
    """One case of a suite: a TOML file with a small project, a task, and tests that the crew never sees.

    Each table maps paths to the files' text. Before any agent starts, `eval` checks that the untouched
    project fails the hidden tests, and that the solution passes them.

    The sandbox hides the suite's folder, but no copy elsewhere. With no sandbox, an agent could read the
    suite. Graded code runs in the tests' process, so code that forges the runner's output is not caught.
    """

    model_config = ConfigDict(extra="forbid")

    task: str = Field(min_length=1)
    """The text of a task file: what the crew is asked to build."""
    gate: Command
    """The test command. It must pass on the project, and it must pick up the hidden tests."""
    setup: Command | None = None
    """A command that prepares each workspace, such as one that installs dependencies."""
    project: dict[str, str]
    """The files that the crew starts from."""
    hidden: dict[str, str] = Field(min_length=1)
    """Test files that are copied over the run's branch after the run, to grade it."""
    solution: dict[str, str] = {}
    """Files that solve the task. They only show that the hidden tests can pass; no agent sees them."""

    @field_validator("project", "hidden", "solution")
    @classmethod
    def _check_paths(cls, files: dict[str, str]) -> dict[str, str]:
        for name in files:
            path = PureWindowsPath(name.lower())  # splits at both kinds of slash
            if path.anchor or not path.parts or {"..", ".git", ".ai"} & set(path.parts):
                raise ValueError(f'"{name}" must be a path inside the project, and not in .git or .ai')
        return files


def find_suite(name: str) -> Path:
    """The folder at this path, or else the built-in suite of this name."""
    shipped = Path(builtin.__file__).parent / "suites"
    for folder in (Path(name), shipped / name):
        if any(folder.glob("*.toml")):
            return folder.resolve()
    raise BadInput(
        "no cases (*.toml) were found here. Name a folder of cases, or the built-in suite: starter", name
    )


def read_cases(folder: Path) -> dict[str, EvalCase]:
    return {file.stem: _read(file) for file in sorted(folder.glob("*.toml"))}


def _read(file: Path) -> EvalCase:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", file.stem):
        raise BadInput(
            "a case's file name may contain only lower-case letters, digits, - and _. Rename the file.", file
        )
    try:
        return EvalCase.model_validate(tomllib.loads(read_text(file, str(file))))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(str(error), file) from None
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f'"{first["loc"][0]}": {first["msg"].removeprefix("Value error, ")}.', file) from None
