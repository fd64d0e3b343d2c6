"""The project's files, read and written without following a link."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from crewline.sync.marks import newline_of

_BOM = "\ufeff"


class Untouchable(Exception):
    """A path that `sync` must leave alone. `culprit` is the folder or link above it, if that is the cause."""

    def __init__(self, why: str, culprit: str | None = None) -> None:
        super().__init__(why)
        self.culprit = culprit


@dataclass(frozen=True)
class Tree:
    root: Path
    """A resolved path."""

    def read(self, path: str) -> str | None:
        """The file's text, or None if there is no such file.

        Raises `Untouchable` if it must not be changed.
        """
        file = self.root / path
        for each in (Path(path), *Path(path).parents[:-1]):
            if (self.root / each).is_symlink():
                raise Untouchable("it is a link, and `sync` does not write through links", each.as_posix())
            if each != Path(path) and (self.root / each).exists() and not (self.root / each).is_dir():
                raise Untouchable("it is not a folder", each.as_posix())
        if not file.exists():
            return None
        if not file.is_file():
            raise Untouchable("it is not a regular file")
        try:
            # Bytes of another encoding are written back as they were.
            text = file.read_bytes().decode(errors="surrogateescape")
        except OSError as error:
            raise Untouchable(f"it can't be read: {error.strerror}") from None
        if "\0" in text:
            raise Untouchable("it is binary or UTF-16")
        return text.removeprefix(_BOM)

    def texts(self, pattern: str) -> Iterator[tuple[str, str]]:
        """The path and text of each matching file that may be changed."""
        for file in sorted(self.root.glob(pattern)):
            path = file.relative_to(self.root).as_posix()
            with suppress(Untouchable):
                yield path, self.read(path) or ""

    def write(self, path: str, text: str) -> None:
        """Writes the file atomically, since it may contain the user's own text.

        A BOM and the mode are kept.
        """
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        bom = _BOM if file.exists() and file.read_bytes().startswith(_BOM.encode()) else ""
        draft = file.with_name(f".{uuid4().hex}.tmp")
        try:
            draft.touch()
            if file.exists():
                shutil.copymode(file, draft)
            draft.write_bytes((bom + text).encode(errors="surrogateescape"))
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)

    def remove(self, path: str) -> None:
        """Removes the file, and the folders that this leaves empty."""
        (self.root / path).unlink()
        with suppress(OSError):  # the first folder that is not empty ends the loop
            for folder in Path(path).parents[:-1]:
                (self.root / folder).rmdir()


def in_style_of(old: str | None, text: str) -> str:
    """The text with the line endings of `old`."""
    return text.replace("\n", newline_of(old or ""))
