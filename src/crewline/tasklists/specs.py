"""Reads the documents beside a task list, such as spec.md, for the developer and the reviewers."""

from collections.abc import Iterable
from glob import escape
from pathlib import Path

from crewline.model.task import Spec, Task
from crewline.tasklists.formats import FORMATS

# The sizes are limited because every call of every task carries the documents.
_MAX_CHARS_EACH = 24_000
_MAX_CHARS_TOTAL = 48_000


def specs_of(tasks: Iterable[Task], root: Path) -> dict[str, list[Spec]]:
    """The documents of each list that has open tasks, by the list's file."""
    lists = {task.file: FORMATS[task.format].specs for task in tasks if task.file and not task.done}
    return {file: found for file, globs in lists.items() if (found := _beside(Path(file), globs, root))}


def _beside(file: Path, globs: tuple[str, ...], root: Path) -> list[Spec]:
    folder, root = file.resolve().parent, root.resolve()
    found: list[Spec] = []
    seen, room = [file], _MAX_CHARS_TOTAL
    matches = [
        each for glob in globs for each in sorted(folder.glob(glob.format(folder=escape(folder.name))))
    ]
    for each in matches:
        # A link could put any file of this machine into a prompt.
        is_linked = each.is_symlink() or each.parent.is_symlink() or each.parent.parent.is_symlink()
        if is_linked or not each.is_file() or any(map(each.samefile, seen)):
            continue
        seen.append(each)
        limit, path = min(_MAX_CHARS_EACH, room), each.resolve()
        try:
            with each.open(encoding="utf-8-sig", errors="replace") as stream:
                text = stream.read(limit + 1).replace("\0", "")
        except OSError:
            continue
        if text.strip():
            name = path.relative_to(root) if path.is_relative_to(root) else path
            found.append(Spec(path=name.as_posix(), text=text[:limit], is_cut=len(text) > limit))
            room -= len(text[:limit])
    return found
