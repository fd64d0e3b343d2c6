"""File operations that stay inside a workspace, whatever was left in it."""

import os
import shutil
from pathlib import Path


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


def write_whole(file: Path, text: str) -> None:
    """A kill leaves the old content or the new, never a part."""
    draft = file.with_name(f"{file.name}.new")
    draft.write_text(text, encoding="utf-8")
    draft.replace(file)
