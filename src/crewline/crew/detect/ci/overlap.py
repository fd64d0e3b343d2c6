"""Whether one run of a tool checks all that another does."""

import re
from pathlib import Path

from crewline.crew.detect.ci.shell import commands_in
from crewline.crew.detect.ci.tools import ToolUse, use_of
from crewline.crew.detect.project import ProjectFiles
from crewline.model.settings import Gate
from crewline.model.text import typed

_NARROWING = re.compile(r"-[mk]\b|--ignore|--deselect|-short")
_WIDENING = re.compile(r"--(all-)?features|-F|--doctest|--?tags|--run|-- --include-ignored")


def narrows(use: ToolUse) -> bool:
    """Whether a flag leaves some tests out, as `pytest -m` does."""
    return any(map(_NARROWING.match, use.flags))


def narrowing(root: Path, gates: list[Gate]) -> list[str]:
    """The test commands, such as `pytest -m fast`, that run part of a suite that no gate runs whole."""
    found = (
        command
        for gate in gates
        if gate.is_test
        for command in commands_in(typed(gate.run), gate.dir or ".", {})
    )
    uses = [use for command in found if command.typed and (use := use_of(root, command.bare()))]
    whole = {(use.tool, use.dir) for use in uses if not narrows(use)}
    return [" ".join([use.tool, *use.flags]) for use in uses if (use.tool, use.dir) not in whole]


def only_widens(use: ToolUse) -> bool:
    """Whether every flag adds tests, as `--all-features` does."""
    return all(map(_WIDENING.match, use.flags))


def includes(root: Path, known: ToolUse, use: ToolUse) -> bool:
    """Whether `known` checks everything that `use` checks."""
    if known.tool != use.tool or not (known.dir == use.dir or _is_member(root, known, use)):
        return False
    if known.paths and not use.paths and use.tool != "pytest":
        return False
    has_all = "--all-features" in known.flags
    wanted = {flag for flag in use.flags if not (has_all and flag.startswith(("--features", "-F")))}
    has_flags = set(known.flags) == wanted or (only_widens(known) and wanted <= set(known.flags))
    return has_flags and not paths_beyond(root, known, use)


def _is_member(root: Path, known: ToolUse, use: ToolUse) -> bool:
    """Whether `use` runs in a member of the Cargo workspace that `known` runs at the top."""
    if known.dir != "." or not known.tool.startswith("cargo"):
        return False
    members = ProjectFiles(root).toml("Cargo.toml").at("workspace", "members").texts
    return any(Path(use.dir).match(each) for each in members if each.strip("./"))


def paths_beyond(root: Path, known: ToolUse, use: ToolUse) -> list[str]:
    """The paths of `use` in which `known` does not look."""
    folders = search_folders(root, known)
    outside = [path for path in use.paths if not any(Path(path).is_relative_to(each) for each in folders)]
    return outside if folders else []


def search_folders(root: Path, use: ToolUse) -> tuple[str, ...]:
    """The folders where a runner looks for tests. Empty means everywhere."""
    if use.paths or use.tool != "pytest":
        return use.paths or (("test",) if use.tool == "mocha" else ())
    files = ProjectFiles(root / use.dir)
    settings = "\n".join(map(files.text, ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")))
    found = re.search(r"(?m)^testpaths *= *(\[[^]]*\]|.*(?:\n[ \t]+.*)*)", settings)
    return tuple(re.findall(r"[\w./-]+", found[1])) if found else ()
