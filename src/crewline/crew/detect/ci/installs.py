"""CI's install commands, rewritten to install into the workspace and nowhere else."""

import posixpath
import re
import shlex
import shutil
from collections.abc import Iterable
from pathlib import Path

from crewline.crew.detect.ci.shell import ShellCommand
from crewline.crew.detect.findings import in_folder
from crewline.crew.detect.node_workspace import has_workspaces
from crewline.crew.detect.project import ProjectFiles

_PIP = re.compile(r"(uv )?pip3? install ")
_SYNC = re.compile(r"uv sync|(poetry|pdm) install")
_NODE = re.compile(r"(npm (ci|install|i)|(pnpm|bun) (install|i|ci)|yarn( install)?)( -\S+)*$")
_FETCH = re.compile(r"go mod download|go get( -\w)* \./\.\.\.|cargo fetch|composer install|(uv )?venv ")
_PIP_FLAG = re.compile(
    r"-[qvU]+|--(upgrade|quiet|verbose|system|user|pre|force-reinstall|no-cache(-dir)?|no-input|no-deps"
    r"|prefer-binary|disable-pip-version-check|no-build-isolation|break-system-packages|require-hashes)"
)
"""pip's options that take no value and are safe to drop."""
_PIP_VALUE = re.compile(
    r"-[cp]|--(group|constraint|python|no-binary|only-binary|upgrade-strategy|root-user-action|progress-bar"
    r"|(default-)?timeout|retries|cache-dir)"
)
"""pip's options that take a value and are safe to drop."""
_CI_TOOLING = re.compile(
    r"(pip|setuptools|wheel|uv|poetry|tox|nox|hatch|build|twine|coveralls|codecov)(-gh\S*|-uv)?"
)
"""Packages that only CI's own machinery needs."""


def is_install(command: ShellCommand) -> bool:
    return any(pattern.match(str(command)) for pattern in (_PIP, _SYNC, _NODE, _FETCH))


def unknown_option(command: ShellCommand) -> str | None:
    """The first option of a `pip install` that we do not understand.

    Such an option may say where packages come from or go to, so dropping it could install other packages.
    """
    known = ("", "-e", "--editable", "-r", "--requirement")
    given = _pip_arguments(command) if _PIP.match(str(command)) else []
    return next((option for option, _ in given if option not in known), None)


def _pip_arguments(command: ShellCommand) -> list[tuple[str, str]]:
    """The (option, value) pairs of a `pip install`, less the harmless ones. A package's option is ""."""
    words, found = iter(command.words[command.words.index("install") + 1 :]), []
    for word in words:
        if option := re.fullmatch(r"(--[\w-]+|-\w)=?(.*)", word):
            if not _PIP_FLAG.fullmatch(word):
                value = option[2] or next(words, "")
                if not _PIP_VALUE.fullmatch(option[1]):
                    found.append((option[1], value))
        else:
            found.append(("", word))
    return found


def more_setup(root: Path, command: ShellCommand, setup: str) -> str | None:
    """The command to append to `setup` for one of CI's installs, or None if `setup` already covers it."""
    if _NODE.match(str(command)):
        return _more_for_node(root, command, setup)
    return _more_for_python(ProjectFiles(root / command.dir), command, setup)


def _more_for_node(root: Path, command: ShellCommand, setup: str) -> str | None:
    line = str(command)
    is_member = command.dir != "." and has_workspaces(ProjectFiles(root))
    is_in_setup = re.search(r"\b(npm|pnpm|yarn|bun) ", setup) and (command.dir == "." or command.dir in setup)
    if is_member or is_in_setup or not ProjectFiles(root / command.dir).first("package.json"):
        return None
    keeps_lock = re.search(r" ci\b|frozen|immutable", line)
    flag = "--no-package-lock" if line.startswith("npm") else "--frozen-lockfile"
    return in_folder(command.dir, line if keeps_lock else f"{line} {flag}")


def _more_for_python(files: ProjectFiles, command: ShellCommand, setup: str) -> str | None:
    line = str(command)
    uses_uv = "uv sync" in setup
    if line.startswith("uv sync") and uses_uv:
        flags = re.findall(r"--all-(?:extras|groups)|--(?:extra|group)[ =][\w.-]+", line)
        new = [flag for flag in flags if flag.replace(" ", "=") not in setup]
        return in_folder(command.dir, f"uv sync -q --frozen --inexact {' '.join(new)}") if new else None
    if _PIP.match(line):
        wanted = _for_pip(files, command)
    elif _SYNC.match(line):
        wanted = _extras(files, line)
    else:
        return None
    new = [shlex.join(each) for each in wanted if each[-1] not in re.split(r"[\s'\"]+", setup)]
    if not new or not (uses_uv or ".venv" in setup):
        return None
    pip = "uv pip install -q -p .venv" if uses_uv else ".venv/bin/python -m pip install -q"
    has_own_venv = command.dir in setup and files.first("pyproject.toml", "requirements.txt")
    if command.dir != "." and not has_own_venv:
        pip = pip.replace(".venv", shlex.quote(posixpath.relpath(".venv", command.dir)))
    return in_folder(command.dir, f"{pip} {' '.join(new)}")


def will_be_installed(root: Path, program: str, folder: str, installs: Iterable[str]) -> bool:
    """Whether a program is on PATH, or is named by a manifest or by one of the `installs` commands."""
    if shutil.which(program) or "/" in program:
        return True
    if program in ("npm", "pnpm", "yarn", "bun", "go", "cargo", "make"):
        return False  # manifests mention these without installing them
    globs = ("package.json", "pyproject.toml", "setup.*", "*requirements*.txt", "requirements/*.txt")
    manifests = [file for base in {".", folder} for each in globs for file in (root / base).glob(each)]
    texts = [*(ProjectFiles(file.parent).text(file.name) for file in manifests), *installs]
    package = "typescript" if program == "tsc" else program
    return any(re.search(rf"\b{re.escape(package)}\b", text) for text in texts)


def _extras(files: ProjectFiles, line: str) -> list[list[str]]:
    """pip's arguments for the extras that a `uv sync`, `poetry install` or `pdm install` names."""
    declared = files.toml("pyproject.toml").at("project", "optional-dependencies").names
    named = declared if "--all-extras" in line else re.findall(r"(?:--extras?|-E)[ =]([\w.-]+)", line)
    return [["-e", f".[{','.join(named)}]"]] if named else []


def _for_pip(files: ProjectFiles, command: ShellCommand) -> list[list[str]]:
    """pip's arguments for each requirements file, local project and package that CI installs."""
    wanted = []
    for option, word in _pip_arguments(command):
        path = word.partition("[")[0]
        if option in ("-r", "--requirement"):
            wanted += [["-r", word]] if files.first(word) else []
        elif option or path.startswith(".") or "/" in path:
            is_installed = word.rstrip("/") == "."  # by the detected `setup`
            if is_installed or path.startswith("/"):
                continue
            if path == "." or files.first(f"{path}/pyproject.toml", f"{path}/setup.py"):
                wanted.append(["-e", word])  # editable, or the gates would test a stale copy
        else:
            name = re.fullmatch(r"(\w[\w-]*)(\[[\w,-]+\])?([<>=~!][<>=~!\w.,*]+)?", word)
            wanted += [[word]] if name and not _CI_TOOLING.fullmatch(name[1]) else []
    return wanted
