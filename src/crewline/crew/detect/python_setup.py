"""Installs a Python project into the workspace's .venv, editable, so that gates test the workspace's code."""

import re
import shlex
import shutil
from collections.abc import Iterable
from dataclasses import dataclass

from crewline.crew.detect.findings import Findings
from crewline.crew.detect.packages import dependencies_of
from crewline.crew.detect.project import ProjectFiles
from crewline.crew.detect.python_needs import PythonNeeds, declared, name_of
from crewline.crew.detect.python_workspace import PythonWorkspace

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "requirements-dev.txt")
_VENV = "python3 -m venv .venv"
_PIP = ".venv/bin/python -m pip install -q"


@dataclass(frozen=True)
class _Install:
    """Everything that one `setup` must install."""

    project: ProjectFiles
    needs: PythonNeeds
    tools: list[str]
    """The programs that the gates run."""
    members: dict[str, PythonNeeds]
    """What each member of its workspace needs, by folder."""
    local: list[str]
    """The folders of the other projects that it needs."""

    def missing(self, installed: Iterable[str] = ()) -> list[str]:
        """The gates' tools that nothing else brings, at the project's own version where it states one."""
        present = {name_of(requirement) for requirement in (*self.needs.installed, *installed)}
        stated = {name_of(requirement): requirement for requirement in self.needs.everything}
        return [stated.get(tool, tool) for tool in self.tools if tool not in present]


def add_setup(workspace: PythonWorkspace, found: Findings, tools: list[str]) -> None:
    """Sets `found.setup`. It uses uv or Poetry if that has a lock file and is on PATH, and otherwise pip."""
    project = workspace.project
    members = {each: declared(project.under(each)) for each in workspace.members}
    local = [each for each in dependencies_of(".", workspace.needs) if each not in members]
    plan = _Install(project, declared(project), tools, members, local)
    for program, steps in (("uv", _uv), ("poetry", _poetry)):
        if lock := project.first(f"{program}.lock"):
            if shutil.which(program):
                found.source, found.setup = lock, steps(plan)
                return
            found.remarks.append(f"{lock} is not used, since {program} is not on PATH. pip is used instead.")
    found.setup = _pip(plan)


def _uv(plan: _Install) -> list[str]:
    # --frozen, because a rewritten lock file would end up in a task's commit.
    sync = ["uv", "sync", "-q", "--frozen"]
    if plan.project.toml("pyproject.toml").at("tool", "uv", "workspace"):
        sync.append("--all-packages")
    everyone = [plan.needs, *plan.members.values()]
    sync += dict.fromkeys(f"--extra={extra}" for needs in everyone for extra in needs.extras)
    sync += dict.fromkeys(f"--group={group}" for needs in everyone for group in needs.groups)
    # If the lock file already has a tool, asking for it again changes nothing.
    more = [*plan.needs.file_arguments, *plan.missing()]
    return [shlex.join(sync), *([f"uv pip install -q -p .venv {shlex.join(more)}"] if more else [])]


def _poetry(plan: _Install) -> list[str]:
    install = ["poetry", "install", "-q", "--no-interaction"]
    install += [f"--extras={extra}" for extra in plan.needs.extras]
    install += [f"--with={group}" for group in (*plan.needs.groups, *plan.needs.poetry_groups)]
    more = plan.missing(plan.needs.loose)
    # Poetry installs into whichever environment is active, and that could be the user's own.
    steps = [_VENV, f'VIRTUAL_ENV="$PWD/.venv" {shlex.join(install)}']
    return steps + ([f"{_PIP} {shlex.join(more)}"] if more else [])


def _pip(plan: _Install) -> list[str]:
    needs, steps = plan.needs, [_VENV]
    if any(each.groups for each in [needs, *plan.members.values()]):
        steps.append(f"{_PIP} 'pip>=25.1'")  # the first with --group
    wanted = [*needs.file_arguments, *(f"--group={group}" for group in needs.groups)]
    wanted += [*needs.loose, *plan.missing(needs.loose)]
    # In one command, or pip would look for a package's siblings in the registry.
    wanted += [word for folder in plan.local for word in ("-e", f"./{folder}")]
    for folder, member in plan.members.items():
        wanted += [*(f"--group={folder}/pyproject.toml:{group}" for group in member.groups), *member.loose]
        wanted += ["-e", _target(f"./{folder}", member)] if member.installable else []
    wanted += ["-e", "."] if plan.members and needs.installable else []
    if wanted:
        steps.append(f"{_PIP} {shlex.join(wanted)}")
    if needs.installable:
        # Installed last and alone: a tool may depend on this project, and pip could replace it with a
        # release.
        steps.append(f"{_version(plan.project)}{_PIP} -e {shlex.quote(_target('.', needs))}")
    return steps


def _target(folder: str, needs: PythonNeeds) -> str:
    return f"{folder}[{','.join(needs.extras)}]" if needs.extras else folder


def _version(project: ProjectFiles) -> str:
    """The variable that gives the version to an unpacked source package, which has no git tags. Or ""."""
    from_git = re.search(
        r"setuptools.scm|hatch.vcs", project.text("pyproject.toml") + project.text("setup.py")
    )
    released = re.search(r"(?m)^Version: *(\S+)", project.text("PKG-INFO"))
    return f"SETUPTOOLS_SCM_PRETEND_VERSION={shlex.quote(released[1])} " if from_git and released else ""
