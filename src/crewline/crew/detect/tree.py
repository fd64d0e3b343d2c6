"""The files under a folder, and which of its folders may be packages."""

import os
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from crewline.git.command import Git
from crewline.model.errors import BadInput

_SAMPLES = re.compile(r"(?i)_*(\w+[-_])?(examples?|samples|fixtures?|demos?|playgrounds?|test_?data)_*")
_NOT_OURS = re.compile(
    r"(?i)_*(templates?|template-.*|starters|vendor(ed)?|third[-_]?party|node_modules|site-packages)_*|.*\{\{.*"
)
_ASIDE = re.compile(r"(?i)\..*|_*(tests?([-_]\w+)?|testing|docs?|website|bench|benches|benchmarks?|fuzz)_*")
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


def joined(folder: str, path: str) -> str:
    """Folders are written from the root, which is "."."""
    return posixpath.normpath(posixpath.join(folder, path))


def inside(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(f"{folder}/")


def relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def nearest(path: str, folders: Iterable[str]) -> str | None:
    """The innermost of the folders that hold this path."""
    return max(
        (each for each in folders if inside(path, each)), key=lambda f: (f != ".", len(f)), default=None
    )


def is_sample(folder: str) -> bool:
    """An example, a fixture, a template or another project's code. `packages/template` may be real."""
    parts = PurePosixPath(folder).parts
    return any(map(_SAMPLES.fullmatch, parts)) or any(map(_NOT_OURS.fullmatch, parts[:-1] or parts))


def is_aside(folder: str) -> bool:
    """A manifest here makes no package, unless a workspace lists it."""
    parts = PurePosixPath(folder).parts
    return is_sample(folder) or any(_ASIDE.fullmatch(part) or _NOT_OURS.fullmatch(part) for part in parts)


@dataclass(frozen=True)
class Tree:
    root: Path
    known: list[str] | None = None
    """Its files, where an outer tree has listed them."""

    def under(self, folder: str) -> "Tree":
        if folder.startswith(".."):
            return Tree(self.root / folder)
        start = f"{folder}/"
        return Tree(
            self.root / folder, [file.removeprefix(start) for file in self.files if file.startswith(start)]
        )

    @cached_property
    def files(self) -> list[str]:
        """The tracked ones, since a workspace has no others. Where git tracks nothing, all."""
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
            if (match := _TEST.search(file)) and not is_sample(file) and not self._only_seems(file)
        }

    def _only_seems(self, file: str) -> bool:
        """It is a product's code, as in a package that is named `test`."""
        package, is_source, rest = file.partition("/src/")
        is_in_package = is_source and self.has(f"{package}/package.json")
        return "src/main/" in file or bool(is_in_package and not _TEST.search(rest))

    def tests_in(self, folder: str, language: str) -> list[str]:
        return [file for file, its in self.tests.items() if its == language and inside(file, folder)]

    def has(self, path: str) -> bool:
        """A file or a folder."""
        return path in self._paths

    def folders_with(self, *names: str) -> list[str]:
        """Outer ones first. The root's files count even if they are not tracked yet."""
        split = (file.rpartition("/") for file in self.files)
        folders = {folder for folder, _, name in split if name in names} | {""}
        there = (each for each in folders if any((self.root / each / name).is_file() for name in names))
        return [folder or "." for folder in sorted(there)]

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
