"""Finds which package manager a Node project uses, and how it installs."""

import shutil
from dataclasses import dataclass

from crewline.crew.detect.project import ProjectFiles

LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
MANAGER_FILES = {"pnpm-workspace.yaml": "pnpm", "bunfig.toml": "bun", ".yarnrc.yml": "yarn"}
"""Other files that show which package manager a project uses."""


@dataclass(frozen=True)
class PackageManager:
    """A project's package manager."""

    name: str
    program: str
    """How to start it, which may be through corepack."""
    install: str
    source: str
    """The file that shows that the project uses it."""

    @property
    def separator(self) -> str:
        """What goes before a script's arguments. Any manager but npm would pass a "--" on to the script."""
        return " --" if self.name == "npm" else ""

    @property
    def test(self) -> str:
        """The command for the `test` script. `bun test` would start Bun's own runner instead."""
        return f"{self.program} {'run test' if self.name == 'bun' else 'test'}"


def package_manager(project: ProjectFiles) -> PackageManager:
    name, _, version = project.json("package.json").at("packageManager").text.partition("@")
    if name not in LOCK_FILES.values():
        name = LOCK_FILES.get(project.first(*LOCK_FILES) or "") or MANAGER_FILES.get(
            project.first(*MANAGER_FILES) or "", "npm"
        )
    lock = project.first(*(file for file, owner in LOCK_FILES.items() if owner == name))
    through_corepack = name in ("pnpm", "yarn") and not shutil.which(name) and shutil.which("corepack")
    program = f"corepack {name}" if through_corepack else name
    return PackageManager(
        name, program, f"{program} {_install_arguments(project, name, version, lock)}", lock or "package.json"
    )


def _install_arguments(project: ProjectFiles, manager: str, version: str, lock: str | None) -> str:
    """The install command's arguments.

    It must not write a lock file, which would end up in a task's commit.
    """
    if manager == "npm":
        return f"{'ci' if lock else 'install --no-package-lock'} --no-audit --no-fund"
    modern_yarn = project.first(".yarnrc.yml") or (version and not version.startswith("1."))
    if manager == "yarn" and modern_yarn:
        return "install --immutable" if lock else "install"
    unlocked = "--no-save" if manager == "bun" else "--no-lockfile"
    return f"install {'--frozen-lockfile' if lock else unlocked}"
