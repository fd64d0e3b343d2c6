"""What can be read from the `setup` command: where it runs, and which files it depends on."""

import re
import shlex
from pathlib import Path

from crewline.model.base import Command
from crewline.model.packages import from_top

_MANIFESTS = (
    *("pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "requirements/*", "Pipfile"),
    *("package.json", "package-lock.json", "pnpm-*.yaml", ".npmrc", "*.lock", "*.gemspec", "Gemfile"),
    *("go.mod", "go.sum", "Cargo.toml", "composer.json", "pom.xml", "*.gradle*", "Makefile"),
)


def setup_folder(setup: Command | None) -> str:
    """The folder in a `setup` that begins with `cd FOLDER &&`, as a package's does. Otherwise empty."""
    if not (isinstance(setup, str) and setup.startswith("cd ")):
        return ""
    try:
        _, folder = shlex.split(setup.partition(" && ")[0])
    except ValueError:
        return ""
    is_outside = folder.startswith(("/", "~", "$")) or ".." in folder.split("/")
    return "" if is_outside else folder.removeprefix("./")


def setup_inputs(setup: Command, work: Path) -> list[str]:
    """Git pathspecs of the files whose change makes `setup` run again: manifests, and files that it names."""
    words = setup.split() if isinstance(setup, str) else setup
    named = [word.removeprefix("./") for word in words if re.fullmatch(r"(\./)?\w[\w./-]{0,200}", word)]
    named += [from_top(setup_folder(setup), each) for each in named]
    manifests = [f":(glob)**/{name}" for name in _MANIFESTS]
    return manifests + [path for path in named if ".." not in path and (work / path).is_file()]
