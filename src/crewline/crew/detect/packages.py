"""What all kinds of workspace share: which folders are packages, and which files their gates depend on."""

import re
import shlex
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from crewline.crew.detect.folders import inside
from crewline.crew.detect.project import ProjectFiles

MAX_PACKAGE_GATES = 20
"""A workspace with more tested packages gets one gate for them all."""

Needs = Callable[[str], Iterable[str]]
"""Gives the folders of the packages that one package depends on directly."""


def dependencies_of(folder: str, needs: Needs) -> list[str]:
    """The folders that a package depends on, directly or not, each after its own dependencies."""
    seen, order = {folder}, []
    stack = [(folder, iter(sorted(needs(folder))))]
    while stack:
        each = next(stack[-1][1], None)
        if each is None:
            order.append(stack.pop()[0])
        elif each not in seen:
            seen.add(each)
            stack.append((each, iter(sorted(needs(each)))))
    return order[:-1]


def paths(project: ProjectFiles, folder: str, needs: Needs, shared: Iterable[str] = ()) -> list[str]:
    """The `paths` of a package's gate: the package, those that it needs, and the shared files that exist.

    `shared` are globs of names at the workspace's top.
    """
    folders = [folder, *sorted(dependencies_of(folder, needs))]
    outer = [each for each in folders if not any(_contains(other, each) for other in folders)]
    names = {file.partition("/")[0] for file in project.tree.files}
    existing = [glob for glob in shared if any(fnmatchcase(name, glob) for name in names)]
    return [*(f"{escaped(each)}/**" for each in outer), *existing]


def in_each_folder(folders: list[str], command: str) -> str:
    """A command that runs `command` in each folder. It continues after a failure, to report every test."""
    loop = f'for each in {shlex.join(folders)}; do (cd "./$each" && {command}) || failed=1; done'
    return f'(failed=0; {loop}; exit "$failed")'


def escaped(folder: str) -> str:
    """The folder's name as a glob that matches only that name."""
    return re.sub(r"([\[\]*?\\]|^[!#])", r"\\\1", folder)


def _contains(outer: str, folder: str) -> bool:
    return outer != folder and inside(folder, outer) and not folder.startswith("..")


def listed(folders: Iterable[str], globs: Iterable[str]) -> list[str]:
    """The folders that a workspace's globs match. A glob that starts with "!" excludes."""
    patterns: dict[bool, list[str]] = {True: [], False: []}
    for glob in globs:
        patterns[glob.startswith("!")].append(_pattern(glob.removeprefix("!")))
    wanted, unwanted = ("|".join(patterns[negated]) for negated in (False, True))
    return [
        folder
        for folder in folders
        if folder != "." and re.fullmatch(wanted, f"{folder}/") and not re.fullmatch(unwanted, f"{folder}/")
    ]


def _pattern(glob: str) -> str:
    def translated(token: re.Match[str]) -> str:
        if choices := token[1]:
            return f"(?:{'|'.join(map(re.escape, choices.split(',')))})"
        return {"**/": "(?:[^/]+/)*", "*": "[^/]*", "?": "[^/]"}.get(token[0], re.escape(token[0]))

    return re.sub(r"\*\*/|\{([^{}]+)\}|.", translated, glob.removeprefix("./").rstrip("/") + "/")
