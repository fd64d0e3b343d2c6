"""The packages of a uv workspace, and what Python projects need of each other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from crewline.crew.detect.folders import joined
from crewline.crew.detect.packages import listed
from crewline.crew.detect.project import ProjectFiles
from crewline.crew.detect.python_needs import declared, name_of

_IMPORT = re.compile(r"(?m)^[ \t]*(?:from|import) (\w+)")


@dataclass(frozen=True)
class PythonWorkspace:
    """A lone project is a workspace with no members."""

    project: ProjectFiles

    @cached_property
    def members(self) -> list[str]:
        stated = self.project.toml("pyproject.toml").at("tool", "uv", "workspace")
        globs = [*stated.at("members").texts, *(f"!{each}" for each in stated.at("exclude").texts)]
        return listed(self.project.tree.folders_with("pyproject.toml"), globs) if globs else []

    @cached_property
    def _by_name(self) -> dict[str, str]:
        manifests = {each: self.project.under(each).toml("pyproject.toml") for each in [".", *self.members]}
        return {_bare(manifest.at("project", "name").text): each for each, manifest in manifests.items()}

    @cached_property
    def _known(self) -> dict[str, list[str]]:
        return {}

    def needs(self, folder: str) -> list[str]:
        """The folders of the local projects that the project in `folder` depends on."""
        if folder not in self._known:
            self._known[folder] = list(self._needs(folder))
        return self._known[folder]

    def _needs(self, folder: str) -> Iterator[str]:
        package = self.project.under(folder)
        manifest, stated = package.toml("pyproject.toml"), declared(package)
        requirements = [*manifest.at("project", "dependencies").texts, *stated.everything, *stated.loose]
        names = [*requirements, *manifest.at("tool", "uv", "sources").names]
        if folder in self.members:  # they share one environment, so an import works with no requirement
            sources = (package.text(file) for file in package.tree.files if file.endswith(".py"))
            imported = {name for text in sources for name in _IMPORT.findall(text)}
            is_root_code = declared(self.project).installable  # otherwise the root's name is only a namespace
            names += [name for name in imported if is_root_code or self._by_name.get(_bare(name)) != "."]
        yield from (self._by_name[name] for name in map(_bare, set(names)) if name and name in self._by_name)
        poetry = manifest.at("tool", "poetry")
        tables = [manifest.at("tool", "uv", "sources"), poetry.at("dependencies")]
        tables += [group.at("dependencies") for group in poetry.at("group").values]
        places = [entry.at("path").text for table in tables for entry in table.values]
        places += re.findall(r"(?m)^(?:-e +)?(\.\.?/[^\s\[]*)", "\n".join(stated.installed))
        yield from (joined(folder, place) for place in places if place)


def _bare(requirement: str) -> str:
    return name_of(requirement).replace(".", "-")
