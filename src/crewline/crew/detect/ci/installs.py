"""CI's install commands, rewritten to install into the workspace and nowhere else."""

import posixpath
import re
import shlex
from pathlib import Path

from crewline.crew.detect.ci.shell import Call
from crewline.crew.detect.project import ProjectFiles

_PIP = re.compile(r"(uv )?pip3? install ")
_SYNC = re.compile(r"uv sync|(poetry|pdm) install")
_NODE = re.compile(r"(npm (ci|install|i)|(pnpm|bun) (install|i|ci)|yarn( install)?)( -\S+)*$")
_FETCH = re.compile(r"go mod download|go get( -\w)* \./\.\.\.|cargo fetch|composer install|(uv )?venv ")
_PIP_FLAG = re.compile(
    r"-[qvU]+|--(upgrade|quiet|verbose|system|user|pre|force-reinstall|no-cache(-dir)?|no-input|no-deps"
    r"|prefer-binary|disable-pip-version-check|no-build-isolation|break-system-packages|require-hashes)"
)
_PIP_VALUE = re.compile(
    r"-[cp]|--(group|constraint|python|no-binary|only-binary|upgrade-strategy|root-user-action|progress-bar"
    r"|(default-)?timeout|retries|cache-dir)"
)
_OF_CI = re.compile(
    r"(pip|setuptools|wheel|uv|poetry|tox|nox|hatch|build|twine|coveralls|codecov)(-gh\S*|-uv)?"
)


def is_install(call: Call) -> bool:
    return any(pattern.match(str(call)) for pattern in (_PIP, _SYNC, _NODE, _FETCH))


def unknown_option(call: Call) -> str | None:
    """It may say where packages come from or go to, so the same names could mean other packages."""
    known = ("", "-e", "--editable", "-r", "--requirement")
    given = _pip_arguments(call) if _PIP.match(str(call)) else []
    return next((option for option, _ in given if option not in known), None)


def _pip_arguments(call: Call) -> list[tuple[str, str]]:
    """Each option that matters with its value. A package has no option."""
    words, found = iter(call.words[call.words.index("install") + 1 :]), []
    for word in words:
        if option := re.fullmatch(r"(--[\w-]+|-\w)=?(.*)", word):
            if not _PIP_FLAG.fullmatch(word):
                value = option[2] or next(words, "")
                found += [] if _PIP_VALUE.fullmatch(option[1]) else [(option[1], value)]
        else:
            found.append(("", word))
    return found


def more_setup(root: Path, call: Call, setup: str) -> str | None:
    """What this adds to `setup`. Nothing, if `setup` has it already."""
    files, line = ProjectFiles(root / call.dir), str(call)
    if _NODE.match(line):
        is_member = call.dir != "." and _has_workspaces(ProjectFiles(root))
        has_it = re.search(r"\b(npm|pnpm|yarn|bun) ", setup) and (call.dir == "." or call.dir in setup)
        if is_member or has_it or not files.first("package.json"):
            return None
        keeps_lock = re.search(r" ci\b|frozen|immutable", line)
        flag = "--no-package-lock" if line.startswith("npm") else "--frozen-lockfile"
        return within(call.dir, line if keeps_lock else f"{line} {flag}")
    uses_uv = "uv sync" in setup
    if line.startswith("uv sync") and uses_uv:
        flags = re.findall(r"--all-(?:extras|groups)|--(?:extra|group)[ =][\w.-]+", line)
        new = [flag for flag in flags if flag.replace(" ", "=") not in setup]
        return within(call.dir, f"uv sync -q --frozen --inexact {' '.join(new)}") if new else None
    wanted = _for_pip(files, call) if _PIP.match(line) else _extras(files, line) if _SYNC.match(line) else []
    new = [shlex.join(each) for each in wanted if each[-1] not in re.split(r"[\s'\"]+", setup)]
    if not new or not (uses_uv or ".venv" in setup):
        return None
    pip = "uv pip install -q -p .venv" if uses_uv else ".venv/bin/python -m pip install -q"
    if call.dir != "." and not (call.dir in setup and files.first("pyproject.toml", "requirements.txt")):
        pip = pip.replace(".venv", shlex.quote(posixpath.relpath(".venv", call.dir)))
    return within(call.dir, f"{pip} {' '.join(new)}")


def within(folder: str, command: str) -> str:
    return command if folder == "." else f"(cd {shlex.quote(folder)} && {command})"


def _has_workspaces(files: ProjectFiles) -> bool:
    return bool(files.first("pnpm-workspace.yaml") or files.json("package.json").at("workspaces"))


def _extras(files: ProjectFiles, line: str) -> list[list[str]]:
    declared = files.toml("pyproject.toml").at("project", "optional-dependencies").names
    named = declared if "--all-extras" in line else re.findall(r"(?:--extras?|-E)[ =]([\w.-]+)", line)
    return [["-e", f".[{','.join(named)}]"]] if named else []


def _for_pip(files: ProjectFiles, call: Call) -> list[list[str]]:
    wanted = []
    for option, word in _pip_arguments(call):
        path = word.partition("[")[0]
        if option in ("-r", "--requirement"):
            wanted += [["-r", word]] if files.first(word) else []
        elif option or path.startswith(".") or "/" in path:
            is_own = word.rstrip("/") == "."  # `setup` installs it already
            if (
                not is_own
                and not path.startswith("/")
                and (path == "." or files.first(f"{path}/pyproject.toml", f"{path}/setup.py"))
            ):
                wanted.append(["-e", word])  # editable, or the gates would test a stale copy
        else:
            name = re.fullmatch(r"(\w[\w-]*)(\[[\w,-]+\])?([<>=~!][<>=~!\w.,*]+)?", word)
            wanted += [[word]] if name and not _OF_CI.fullmatch(name[1]) else []
    return wanted
