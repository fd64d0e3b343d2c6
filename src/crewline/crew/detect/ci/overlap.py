"""Whether one run of a tool checks all that another does."""

import re
from pathlib import Path

from crewline.crew.detect.ci.shell import calls
from crewline.crew.detect.ci.tools import Use, use_of
from crewline.crew.detect.project import ProjectFiles
from crewline.model.settings import Gate
from crewline.model.text import typed

_NARROWING = re.compile(r"-[mk]\b|--ignore|--deselect|-short")
_WIDENING = re.compile(r"--(all-)?features|-F|--doctest|--?tags|--run|-- --include-ignored")


def narrows(use: Use) -> bool:
    return any(map(_NARROWING.match, use.flags))


def narrowing(root: Path, gates: list[Gate]) -> list[str]:
    """The flags of the test gates, for each runner that no gate starts without any."""
    found = (call for gate in gates if gate.is_test for call in calls(typed(gate.run), gate.dir or ".", {}))
    uses = [use for call in found if call.typed and (use := use_of(root, call.bare()))]
    whole = {(use.tool, use.dir) for use in uses if not narrows(use)}
    return [" ".join([use.tool, *use.flags]) for use in uses if (use.tool, use.dir) not in whole]


def only_widens(use: Use) -> bool:
    return all(map(_WIDENING.match, use.flags))


def includes(root: Path, known: Use, use: Use) -> bool:
    if known.tool != use.tool or not (known.dir == use.dir or _is_member(root, known, use)):
        return False
    if known.paths and not use.paths and use.tool != "pytest":
        return False
    has_all = "--all-features" in known.flags
    wanted = {flag for flag in use.flags if not (has_all and flag.startswith(("--features", "-F")))}
    has_flags = set(known.flags) == wanted or (only_widens(known) and wanted <= set(known.flags))
    return has_flags and not beyond(root, known, use)


def _is_member(root: Path, known: Use, use: Use) -> bool:
    if known.dir != "." or not known.tool.startswith("cargo"):
        return False
    members = ProjectFiles(root).toml("Cargo.toml").at("workspace", "members").texts
    return any(Path(use.dir).match(each) for each in members if each.strip("./"))


def beyond(root: Path, known: Use, use: Use) -> list[str]:
    """The paths of `use` in which `known` does not look."""
    folders = searched(root, known)
    outside = [path for path in use.paths if not any(Path(path).is_relative_to(each) for each in folders)]
    return outside if folders else []


def searched(root: Path, use: Use) -> tuple[str, ...]:
    """Where it looks for tests. Nothing stands for everywhere."""
    if use.paths or use.tool != "pytest":
        return use.paths or (("test",) if use.tool == "mocha" else ())
    files = ProjectFiles(root / use.dir)
    settings = "\n".join(map(files.text, ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")))
    found = re.search(r"(?m)^testpaths *= *(\[[^]]*\]|.*(?:\n[ \t]+.*)*)", settings)
    return tuple(re.findall(r"[\w./-]+", found[1])) if found else ()
