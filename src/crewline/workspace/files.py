"""File operations that stay inside a workspace, whatever links or permissions a job left in it."""

import contextlib
import os
import shutil
import stat
from collections.abc import Collection, Mapping
from pathlib import Path

Content = bytes | Mapping[str, "Content"]
"""The bytes of a file, or the contents of a folder by name."""


def remove(path: Path) -> None:
    """Remove a file, link or folder. A link is never followed."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:  # Go's module cache, for one, is read-only
        restore_permissions(path)
        shutil.rmtree(path)


def restore_permissions(top: Path, skip: Collection[str] = (), files: bool = False) -> list[str]:
    """Restore the owner's permissions on the folders under `top`, which a job may have removed.

    Files are checked only in a folder that had lost permissions, or everywhere with `files`, which is slower.
    The relative paths in `skip` are entered only if they have lost permissions themselves. No link is
    followed.

    Gives the pipes and sockets that it found, since git neither lists nor removes those.
    """
    special: list[str] = []
    skipped = {f"{top}/{path}" for path in skip}
    folders = [str(top)] if not top.is_symlink() and top.is_dir() else []
    while folders:
        was_locked = _grant(folder := folders.pop(), 0o700)
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_file(follow_symlinks=False):
                    if files or was_locked:
                        _grant(entry.path, 0o600)
                elif entry.is_dir(follow_symlinks=False):
                    if entry.path not in skipped or entry.stat().st_mode & 0o700 != 0o700:
                        folders.append(entry.path)
                elif not (entry.path in skipped or entry.is_symlink()):
                    special.append(entry.path)
    return special


def _grant(path: str, rights: int) -> bool:
    """Add these permissions to a path. Gives whether any was missing."""
    with contextlib.suppress(OSError):  # it is another user's, and whatever needs it will report that
        found = os.lstat(path)
        # A file with several hard links may also be a file outside the workspace.
        if found.st_mode & rights != rights and (stat.S_ISDIR(found.st_mode) or found.st_nlink == 1):
            os.chmod(path, stat.S_IMODE(found.st_mode) | rights)  # noqa: PTH101
            return True
    return False


def make_room(root: Path, relative: str) -> Path:
    """Remove whatever is at `relative`, and make its parents real folders, not links. Gives the path."""
    target = root / relative
    for parent in reversed(Path(relative).parents[:-1]):
        if (root / parent).is_symlink() or (root / parent).is_file():
            remove(root / parent)
    target.parent.mkdir(parents=True, exist_ok=True)
    remove(target)
    return target


def make_exact(place: Path | str, wanted: Content) -> None:
    """Make `place` exactly `wanted`. What is already right is not rewritten, since reading is cheaper."""
    try:
        found = os.lstat(place)
    except FileNotFoundError:
        found = None
    if isinstance(wanted, bytes):
        is_same_file = found and stat.S_ISREG(found.st_mode) and found.st_size == len(wanted)
        if found and is_same_file and found.st_mode & 0o600 == 0o600 and _has_content(place, wanted):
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


def _has_content(file: Path | str, content: bytes) -> bool:
    with open(file, "rb", buffering=0) as stream:  # noqa: PTH123 (making a Path costs more than the read)
        return stream.read() == content


def write_whole(file: Path, text: str) -> None:
    """Write a file atomically, so that a kill leaves either the old content or the new."""
    draft = file.with_name(f"{file.name}.new")
    draft.write_text(text, encoding="utf-8")
    draft.replace(file)
