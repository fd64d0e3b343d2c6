"""File operations that stay inside a workspace, whatever was left in it."""

import os
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path

Content = bytes | Mapping[str, "Content"]
"""A file's, or a folder's by name."""


def remove(path: Path) -> None:
    """Remove a file, link or folder. A link is never followed."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:  # Go's module cache, for one, is read-only
        path.chmod(0o700)
        for folder, folders, _ in os.walk(path):
            for name in folders:
                if not Path(folder, name).is_symlink():
                    Path(folder, name).chmod(0o700)
        shutil.rmtree(path)


def make_room(root: Path, relative: str) -> Path:
    """An empty place at `relative`, with real folders above it."""
    target = root / relative
    for parent in reversed(Path(relative).parents[:-1]):
        if (root / parent).is_symlink() or (root / parent).is_file():
            remove(root / parent)
    target.parent.mkdir(parents=True, exist_ok=True)
    remove(target)
    return target


def make_exact(place: Path | str, wanted: Content) -> None:
    """Whatever is there now. What is right already stays, since looking costs less than writing."""
    try:
        found = os.lstat(place)
    except FileNotFoundError:
        found = None
    if isinstance(wanted, bytes):
        is_same_file = found and stat.S_ISREG(found.st_mode) and found.st_size == len(wanted)
        if found and is_same_file and found.st_mode & 0o600 == 0o600 and _holds(place, wanted):
            return
    elif found and stat.S_ISDIR(found.st_mode) and found.st_mode & 0o700 == 0o700:
        for name in os.listdir(place) - wanted.keys():  # noqa: PTH208
            remove(Path(place, name))
        for name, content in wanted.items():
            make_exact(f"{place}/{name}", content)
        return
    if found:
        remove(Path(place))
    if isinstance(wanted, bytes):
        Path(place).write_bytes(wanted)
    else:
        Path(place).mkdir()
        for name, content in wanted.items():
            make_exact(f"{place}/{name}", content)


def _holds(file: Path | str, content: bytes) -> bool:
    with open(file, "rb", buffering=0) as stream:  # noqa: PTH123 (making a Path costs more than the read)
        return stream.read() == content


def write_whole(file: Path, text: str) -> None:
    """A kill leaves the old content or the new, never a part."""
    draft = file.with_name(f"{file.name}.new")
    draft.write_text(text, encoding="utf-8")
    draft.replace(file)
