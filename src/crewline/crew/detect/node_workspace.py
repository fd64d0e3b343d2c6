"""The packages of an npm, pnpm, Yarn or Bun workspace, and what they need of each other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from crewline.crew.detect.findings import in_folder
from crewline.crew.detect.folders import joined, relative
from crewline.crew.detect.packages import dependencies_of, listed
from crewline.crew.detect.project import ProjectFiles, Table
from crewline.model.syntax.yamltext import parse

_KINDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_IMPORT = re.compile(r"""(?:\bfrom|\bimport|\brequire|"extends":|"path":)[\s(]*["']([^"'\n]+)["']""")


@dataclass(frozen=True)
class NodeWorkspace:
    """A lone package is a workspace with no members."""

    project: ProjectFiles

    @cached_property
    def members(self) -> list[str]:
        stated = self.project.json("package.json").at("workspaces")
        globs = stated.texts or stated.at("packages").texts
        name = "pnpm-workspace.yaml"
        if packages := parse(self.project.text(name), self.project.named(name)).get("packages"):
            globs = [item.value for item in packages.items if isinstance(item.value, str)]
        return listed(self.project.tree.folders_with("package.json"), globs) if globs else []

    @cached_property
    def _manifests(self) -> dict[str, Table]:
        return {each: self.project.under(each).json("package.json") for each in [".", *self.members]}

    @cached_property
    def _by_name(self) -> dict[str, str]:
        return {manifest.at("name").text: folder for folder, manifest in self._manifests.items()}

    def manifest(self, folder: str) -> Table:
        return self._manifests.get(folder) or self.project.under(folder).json("package.json")

    def script(self, folder: str, name: str) -> str:
        return self.manifest(folder).at("scripts", name).text

    def needs(self, folder: str) -> Iterator[str]:
        """The folders of the local packages that a package's manifest depends on."""
        for table in map(self.manifest(folder).at, _KINDS):
            for name in table.names:
                version = table.at(name).text
                alias = re.match(r"(?:workspace|npm):(@?[^@]+)@", version)
                if path := re.fullmatch(r"(?:file:|link:|portal:|workspace:(?=\.))(.+)", version):
                    yield joined(folder, path[1])
                elif member := self._by_name.get(alias[1] if alias else name):
                    yield member

    def uses(self, folder: str) -> list[str]:
        """`needs`, plus what the package imports without declaring it, as hoisting and path aliases allow."""
        return [*self.needs(folder), *self._imports.get(folder, ())]

    @cached_property
    def _imports(self) -> dict[str, set[str]]:
        """For each package, the folders that its sources import from."""
        found: dict[str, set[str]] = {}
        for file in self.project.tree.files if self.members else ():
            if re.search(r"\.([cm]?[jt]sx?|vue|svelte)$|tsconfig[^/]*\.json$", file):
                targets = _IMPORT.findall(self.project.text(file))
                owned = found.setdefault(self._owner(file), set())
                owned.update(filter(None, (self._resolved(file, target) for target in targets)))
        return found

    def _resolved(self, file: str, target: str) -> str | None:
        """The package or top-level folder that an import in `file` leads to."""
        if not target.startswith("."):
            return self._by_name.get("/".join(target.split("/")[: 2 if target.startswith("@") else 1]))
        path = joined(file, f"../{target}")
        owner, (top, slash, _) = self._owner(path), path.partition("/")
        if owner != ".":
            return owner
        return top if slash and self.project.tree.has(top) else None  # helpers that the packages share

    def _owner(self, path: str) -> str:
        """The innermost package that contains the path."""
        while path and path not in self._manifests:
            path = path.rpartition("/")[0]
        return path or "."

    def is_unbuilt(self, folder: str) -> bool:
        """Whether the package's entry point is a file that only a build makes."""
        manifest = self.manifest(folder)
        entries = _entries(manifest.at("exports")) or [manifest.at("main").text]
        tops = [joined(folder, joined(".", entry).split("/")[0]) for entry in entries if entry]
        has = self.project.tree.has
        return any("*" not in top and not has(top) and not has(f"{top}.js") for top in tops)

    def imports_own_build(self, folder: str) -> bool:
        """Whether the package's tests import its built output, and not its sources."""
        name = re.escape(self.manifest(folder).at("name").text or "?")
        own = rf"""(from|require\(|import\()\s*["']({name}(/[^"']*)?|(\.\./)+dist\b[^"']*|[./]*\.\./?)["']"""
        tests = self.project.tree.tests_in(folder, "node")
        return self.is_unbuilt(folder) and any(re.search(own, self.project.text(file)) for file in tests)

    def builds(self, folder: str, program: str, with_own: bool = False) -> str:
        """The builds that must run before a member's tests, as the start of a command.

        They can't go in `setup`, which does not run again when the code changes.
        """
        wanted = [each for each in dependencies_of(folder, self.needs) if self.is_unbuilt(each)]
        own_steps = self.script(folder, "pretest") + self.script(folder, "test")
        if (with_own or self.imports_own_build(folder)) and not re.search(r"build|\btsc\b", own_steps):
            wanted.append(folder)
        if not all(self.script(each, "build") for each in wanted) and self.script(".", "build"):
            wanted = ["."]
        return self.build_steps(wanted, folder, program)

    def build_steps(self, wanted: list[str], folder: str, program: str) -> str:
        """The start of a command that runs in `folder` and first builds each of the `wanted` packages."""
        build = f"{program} run build"
        return "".join(
            f"{in_folder(relative(each, folder), build)} && " for each in wanted if self.script(each, "build")
        )


def has_workspaces(project: ProjectFiles) -> bool:
    return bool(project.first("pnpm-workspace.yaml") or project.json("package.json").at("workspaces"))


def _entries(exports: Table) -> list[str]:
    """The files that a manifest's `exports` names, except type declarations."""
    if exports.text:
        return [exports.text]
    return [entry for name in exports.names if name != "types" for entry in _entries(exports.at(name))]
