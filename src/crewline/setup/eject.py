"""Copies a built-in file into the project's .ai/, where it replaces the original."""

from pathlib import Path

from crewline.crew.layers import Folder, Source, folders
from crewline.crew.roles import read_role
from crewline.model.errors import BadInput, suggestion

_KINDS = {"workflow": Folder.workflows, "rule": Folder.rules, "template": Folder.templates}


def built_in() -> dict[str, dict[str, Source]]:
    """The built-in files by kind, then by name."""
    shipped = folders(None)[0]
    roles = {source.path.stem: source for source in shipped.roles()}
    return {"role": roles} | {kind: files(shipped) for kind, files in _KINDS.items()}


def eject(root: Path, name: str, package: str = "") -> Path:
    """Copy the built-in file `name` into the project. Returns the new file."""
    kind, source = _find(name)
    shipped, *_, project = folders(root, package)
    if own := _own(project, kind, source.path.stem):
        raise BadInput(
            f"this file is already your {kind} {source.path.stem}. Edit it, or delete it to eject again.",
            own.shown,
        )
    file = project.path / source.path.relative_to(shipped.path)
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("xb") as stream:
        stream.write(source.path.read_bytes())
    return file


def _find(name: str) -> tuple[str, Source]:
    found = built_in()
    kind, _, stem = name.rpartition("/")
    kind = {"agent": "role"}.get(kind.removesuffix("s"), kind.removesuffix("s"))  # the folders' names too
    kinds = [each for each in found if kind in ("", each) and stem in found[each]]
    if len(kinds) > 1:
        raise BadInput(
            f'"{name}" could be {" or ".join(f"{each}/{stem}" for each in kinds)}. Give one of those names.'
        )
    if not kinds:
        known = [f"{each}/{one}" if kind else one for each in found for one in found[each]]
        advice = "To list the built-in files, run: crewline eject"
        raise BadInput(f'nothing built in is named "{name}".{suggestion(name, known)} {advice}')
    return kinds[0], found[kinds[0]][stem]


def _own(project: Folder, kind: str, stem: str) -> Source | None:
    """The project's own file of this kind and name, if it has one.

    Its suffix may differ. A role may also be in a subfolder, or have the name in its front matter.
    """
    if kind != "role":
        return _KINDS[kind](project).get(stem)
    named = (each for each in project.roles() if each.path.stem == stem or read_role(each)[0].name == stem)
    return next(named, None)
