"""Reads what a Python project's tests need installed.

The first of these that exists is used: the extra, group or requirements file named `test`, `tests` or
`testing`; the one named `dev`; tox's or Hatch's settings.
"""

import ast
import configparser
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

from crewline.crew.detect.project import ProjectFiles, Table

_FOR_TESTS = ("test", "tests", "testing")
_FOR_DEVELOPERS = ("dev", "develop", "development")
_FILES = (
    "requirements-{}.txt",
    "requirements_{}.txt",
    "{}-requirements.txt",
    "{}_requirements.txt",
    "requirements/{}.txt",
)

Sets = Mapping[str, list[str]]
"""Requirements, by the name of their extra, group or file."""


@dataclass(frozen=True)
class PythonNeeds:
    """What to install for one project's tests."""

    installable: bool
    """The project itself can be installed with `pip install -e`."""
    extras: list[str]
    groups: list[str]
    poetry_groups: list[str]
    files: list[str]
    loose: list[str]
    """Requirements from places that pip can't read."""
    installed: list[str]
    """What the chosen extras, groups and files list."""
    everything: list[str]
    """What any extra or group lists, chosen or not."""

    @property
    def file_arguments(self) -> list[str]:
        return [word for file in self.files for word in ("-r", file)]


def name_of(requirement: str) -> str:
    """A requirement's normalised package name."""
    return re.split(r"[^\w.-]", requirement.strip(), maxsplit=1)[0].lower().replace("_", "-")


def declared(project: ProjectFiles) -> PythonNeeds:
    pyproject = project.toml("pyproject.toml")
    poetry = pyproject.at("tool", "poetry")
    extras = _setup_extras(project) | _sets(pyproject.at("project", "optional-dependencies"))
    groups = _sets(pyproject.at("dependency-groups"))
    poetry_groups = {
        name: _poetry(poetry.at("group", name, "dependencies")) for name in poetry.at("group").names
    }
    files = {name: _requirements_files(project, name) for name in (*_FOR_TESTS, *_FOR_DEVELOPERS)}

    # A "dev" set often brings documentation and release tools, so it is only the fallback.
    for_tests = any(
        name in extras or name in groups or name in poetry_groups or files[name] for name in _FOR_TESTS
    )
    names = _FOR_TESTS if for_tests else _FOR_DEVELOPERS

    def chosen(sets: Sets) -> list[str]:
        return [name for name in names if name in sets]

    base = filter(project.first, ("requirements.txt", "tests/requirements.txt", "test/requirements.txt"))
    chosen_files = [*base, *chain(*(files[name] for name in names))]
    installed = [
        requirement for sets in (extras, groups) for name in chosen(sets) for requirement in sets[name]
    ]
    installed += [line for file in chosen_files for line in project.text(file).splitlines()]

    packaged = pyproject.at("project") or pyproject.at("build-system") or poetry or project.first("setup.py")
    installable = bool(packaged) and not _is_application(project, pyproject)
    loose = [requirement for name in chosen(poetry_groups) for requirement in poetry_groups[name]]
    loose += _poetry(poetry.at("dev-dependencies")) + pyproject.at("tool", "uv", "dev-dependencies").texts
    if not installed and not loose:
        loose = _from_runners(project, pyproject)
    if not installable:
        loose += pyproject.at("project", "dependencies").texts + _poetry(poetry.at("dependencies"))
        loose += [requirement for name in chosen(extras) for requirement in extras[name]]
    return PythonNeeds(
        installable=installable,
        extras=chosen(extras),
        groups=chosen(groups),
        poetry_groups=chosen(poetry_groups),
        files=chosen_files,
        loose=list(dict.fromkeys(loose)),
        installed=installed,
        everything=list(chain(*extras.values(), *groups.values(), *poetry_groups.values())),
    )


def _is_application(project: ProjectFiles, pyproject: Table) -> bool:
    """Whether the project only lists dependencies and is not meant to be built."""
    switches = (pyproject.at("tool", "uv", "package"), pyproject.at("tool", "poetry", "package-mode"))
    if any(switch.value is False for switch in switches):
        return True
    builds = pyproject.at("build-system") or pyproject.at("tool", "setuptools") or project.first("setup.py")
    return not builds and not (project.root / "src").is_dir()


def _sets(table: Table) -> dict[str, list[str]]:
    return {name: table.at(name).texts for name in table.names}


def _requirements_files(project: ProjectFiles, name: str) -> list[str]:
    return [file for pattern in _FILES if (file := project.first(pattern.format(name)))]


def _poetry(table: Table) -> list[str]:
    """Poetry's dependencies as pip requirements. Of a `^` or `~` constraint, only the lower bound is kept."""
    found = []
    for name in table.names:
        entry = table.at(name)
        if name == "python" or any(entry.at(key) for key in ("path", "git", "url", "optional")):
            continue
        version = re.fullmatch(r"(\^|~|>=|==|) *(\d[\w.]*\w|\d)", entry.text or entry.at("version").text)
        bound = f"{'==' if version[1] in ('', '==') else '>='}{version[2]}" if version else ""
        extras = ",".join(entry.at("extras").texts)
        found.append(f"{name}[{extras}]{bound}" if extras else name + bound)
    return found


def _setup_extras(project: ProjectFiles) -> dict[str, list[str]]:
    """The extras in setup.cfg, and those written as literals in setup.py, which is never run."""
    extras = {
        name: _requirements(text.splitlines())
        for name, text in _ini(project, "setup.cfg", "options.extras_require").items()
    }
    try:
        with warnings.catch_warnings(action="ignore"):  # about the project's escapes, not ours
            tree = ast.parse(project.text("setup.py"))
    except (SyntaxError, ValueError, RecursionError):
        return extras
    assigned = {
        target.id: node.value
        for node in tree.body
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword) and node.arg == "extras_require":
            table = assigned.get(node.value.id) if isinstance(node.value, ast.Name) else node.value
            if not isinstance(table, ast.Dict):
                continue
            for key, value in zip(table.keys, table.values, strict=True):
                if isinstance(key, ast.Constant):
                    texts = (str(item.value) for item in ast.walk(value) if isinstance(item, ast.Constant))
                    extras[str(key.value)] = _requirements(texts)
    return extras


def _from_runners(project: ProjectFiles, pyproject: Table) -> list[str]:
    """What tox or Hatch would install."""
    hatch = pyproject.at("tool", "hatch", "envs")
    listed = _ini(project, "tox.ini", "testenv").get("deps", "").splitlines()
    listed += pyproject.at("tool", "tox", "env_run_base", "deps").texts
    for name in ("hatch-test", "test", "default"):
        listed += hatch.at(name, "dependencies").texts + hatch.at(name, "extra-dependencies").texts
    return _requirements(listed)


def _requirements(lines: Iterable[str]) -> list[str]:
    """The lines that are requirements, with none of tox's conditions or substitutions."""
    bare = (line.partition("#")[0].strip() for line in lines)
    return [line for line in bare if re.fullmatch(r"[A-Za-z0-9][^:{}]*", line)]


def _ini(project: ProjectFiles, file: str, section: str) -> dict[str, str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(project.text(file))
    except configparser.Error:
        return {}
    return dict(parser[section]) if parser.has_section(section) else {}
