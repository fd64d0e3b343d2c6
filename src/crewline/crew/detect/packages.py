"""Which files a package's gates depend on."""

import re
import shlex
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from crewline.crew.detect.project import ProjectFiles
from crewline.crew.detect.tree import inside

MOST_GATES = 20
"""A workspace with more tested packages gets one gate for them all."""

Needs = Callable[[str], Iterable[str]]
"""Gives the folders of the packages that one package depends on directly."""


def needed(folder: str, needs: Needs) -> list[str]:
    """All that a package depends on, each after its own dependencies."""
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
    """For a gate of the package in `folder`. `shared` are globs of names at the workspace's top."""
    folders = [folder, *sorted(needed(folder, needs))]
    outer = [each for each in folders if not any(_holds(other, each) for other in folders)]
    names = {file.partition("/")[0] for file in project.tree.files}
    there = [glob for glob in shared if any(fnmatchcase(name, glob) for name in names)]
    return [*(f"{escaped(each)}/**" for each in outer), *there]


def in_each(folders: list[str], command: str) -> str:
    """One command for many packages. It goes on after a failure, so that every test is reported."""
    loop = f'for each in {shlex.join(folders)}; do (cd "./$each" && {command}) || failed=1; done'
    return f'(failed=0; {loop}; exit "$failed")'


def escaped(folder: str) -> str:
    return re.sub(r"([\[\]*?\\]|^[!#])", r"\\\1", folder)


def _holds(outer: str, folder: str) -> bool:
    return outer != folder and inside(folder, outer) and not folder.startswith("..")


def listed(folders: Iterable[str], globs: Iterable[str]) -> list[str]:
    """The folders that a workspace's globs name. One that starts with "!" takes some out."""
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
