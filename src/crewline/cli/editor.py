"""Lets a person change a text in their own editor."""

import contextlib
import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from crewline.jobs.terminal import has_terminal
from crewline.model.errors import BadInput, CrewlineError


@contextlib.contextmanager
def edited(text: str, suffix: str) -> Iterator[str]:
    """Yield the text as the person edited it. If the block fails, the error names a file with the edit."""
    editor = _editor()
    handle, name = tempfile.mkstemp(suffix, "crewline-")
    file, before = Path(name), text.encode(errors="replace")
    with os.fdopen(handle, "wb") as stream:
        stream.write(before)
    try:
        # Through the shell, since the variable may contain arguments, as in `code --wait`.
        quoted = f'"{name}"' if os.name == "nt" else shlex.quote(name)
        if code := subprocess.run(f"{editor} {quoted}", shell=True, check=False).returncode:
            raise BadInput(f"the editor ({editor}) exited with {code}, so nothing was recorded.")
        yield read_text(file)
    except CrewlineError as error:
        if file.is_file() and file.read_bytes() != before:
            raise BadInput(f"{error}\nYour text is kept in {file}") from None
        file.unlink(missing_ok=True)
        raise
    file.unlink()


def read_text(file: Path) -> str:
    try:
        return file.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput("the file is not UTF-8 text. Save it as UTF-8.", file) from None
    except OSError as error:
        raise BadInput(f"the file can't be read: {error.strerror}.", file) from None


def _editor() -> str:
    if named := os.environ.get("VISUAL") or os.environ.get("EDITOR"):
        return named
    if not has_terminal():
        raise BadInput("there is no terminal to edit in. Set VISUAL or EDITOR to an editor that needs none.")
    return "notepad" if os.name == "nt" else "vi"
