"""Lists the files under a folder, and finds the tests and the manifests among them."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from crewline.crew.detect.folders import (
    inside,
    is_sample,
)
from crewline.git.command import Git
from crewline.model.errors import BadInput

_TESTS = {
    "python": r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$",
    "node": r"([._-](test|spec)|(^|/)test|(^|/)(__tests__|tests?)/.*)(?<!\.d)\.[cm]?[jt]sx?$",
    "go": r"_test\.go$",
    "rust": r"(^|/)tests(/.*)?\.rs$",
    "jvm": r"(^|/)src/\w*[tT]est/.*\.(java|kt|groovy|scala)$",
    "php": r"Test\.php$",
    "ruby": r"_(spec|test)\.rb$",
    "dotnet": r"Tests?\.[cf]s$",
    "elixir": r"_test\.exs$",
    "dart": r"_test\.dart$",
    "swift": r"Tests\.swift$",
    "shell": r"\.bats$",
}
_TEST = re.compile("|".join(f"(?P<{language}>{pattern})" for language, pattern in _TESTS.items()))


@dataclass(frozen=True)
class FileTree:
    root: Path
    known: list[str] | None = None
    """Its files, where an outer tree has listed them."""

    def under(self, folder: str) -> "FileTree":
        if folder.startswith(".."):
            return FileTree(self.root / folder)
        start = f"{folder}/"
        return FileTree(
            self.root / folder, [file.removeprefix(start) for file in self.files if file.startswith(start)]
        )

    @cached_property
    def files(self) -> list[str]:
        """The tracked files, since a workspace has no others. If git tracks nothing here, all files."""
        if self.known is not None:
            return self.known
        try:
            tracked = Git(self.root).fields("ls-files", "-z", ok=None)
        except BadInput:  # no git
            tracked = []
        return tracked or sorted(self._walk())

    @cached_property
    def tests(self) -> dict[str, str]:
        """Each test file's language."""
        likely = (file for file in self.files if re.search("(?i)test|spec|bats", file))
        return {
            file: str(match.lastgroup)
            for file in likely
            if (match := _TEST.search(file)) and not is_sample(file) and not self._is_product_code(file)
        }

    def _is_product_code(self, file: str) -> bool:
        """Whether a file that looks like a test is product code, as in a package that is named `test`."""
        package, is_source, rest = file.partition("/src/")
        is_in_package = is_source and self.has(f"{package}/package.json")
        return "src/main/" in file or bool(is_in_package and not _TEST.search(rest))

    def tests_in(self, folder: str, language: str) -> list[str]:
        return [
            file
            for file, its_language in self.tests.items()
            if its_language == language and inside(file, folder)
        ]

    def has(self, path: str) -> bool:
        """Whether this file or folder exists among `files`."""
        return path in self._paths

    def folders_with(self, *names: str) -> list[str]:
        """The folders that contain one of these files, outer ones first.

        At the root, untracked files count.
        """
        split = (file.rpartition("/") for file in self.files)
        folders = {folder for folder, _, name in split if name in names} | {""}
        existing = (each for each in folders if any((self.root / each / name).is_file() for name in names))
        return [folder or "." for folder in sorted(existing)]

    @cached_property
    def _paths(self) -> set[str]:
        paths: set[str] = set()
        for path in self.files:
            while path and path not in paths:
                paths.add(path)
                path = path.rpartition("/")[0]
        return paths

    def _walk(self) -> Iterable[str]:
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if name not in (".git", ".venv", "venv", "node_modules")]
            yield from ((Path(folder) / name).relative_to(self.root).as_posix() for name in names)
