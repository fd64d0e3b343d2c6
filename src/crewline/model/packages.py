"""A gate's `dir` and `paths`, and the names of the tests that run in a `dir`."""

import posixpath
import re

NO_FOLDER = "is not a folder in this commit"
_MARK = "/ » "
_ABSOLUTE = re.compile(r"[/~]|[A-Za-z]:/")


def as_folder(typed: str) -> str | None:
    """Normalise a gate's `dir`. None is the repository's root."""
    folder = posixpath.normpath(typed.strip().replace("\\", "/"))
    if _ABSOLUTE.match(folder) or ".git" in folder.lower().split("/"):
        raise ValueError("should be a relative path inside the repository, such as backend")
    if re.search(r"[*?\0\n]", folder):
        raise ValueError("should be one folder, such as backend, with no glob")
    return None if folder == "." else folder


def as_glob(typed: str) -> str:
    """Normalise one of a gate's `paths`. A glob that can't match would skip the gate, so it is refused."""
    sign = "!" if typed.strip().startswith("!") else ""
    glob = re.sub(r"\\(?![\[\] !#])", "/", typed.strip().removeprefix("!"))
    if not glob or re.match(r"~|[A-Za-z]:/|#", glob) or re.search(r"[\0\n]", glob):
        raise ValueError("should be globs of files inside the repository, such as backend/**")
    if re.search(r"\{.*,.*\}|,\s", glob):
        raise ValueError("should list each glob by itself, as in [web/**, api/**], with no {a,b}")
    plain = posixpath.normpath(re.sub("/+", "/", glob))
    if plain in (".", "/"):
        return f"{sign}**"
    if glob.startswith("./") and "/" not in plain:  # a bare name would match at any depth
        plain = f"/{plain}"
    return f"{sign}{plain}{'/' * glob.endswith('/')}"


def is_inside(folder: str | None, path: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def from_top(folder: str | None, path: str) -> str:
    """A path that is relative to `folder`, as a path from the repository's root."""
    return posixpath.normpath(posixpath.join(folder, path)) if folder else path


def up_to_top(folder: str | None) -> list[str]:
    """The folder and those above it, nearest first. The top is the empty name."""
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:end]) for end in range(len(parts), -1, -1)]


def in_package(folder: str | None, test: str) -> str:
    """A test's name with its gate's folder, since two packages may have tests of one name."""
    return f"{folder}{_MARK}{test}" if folder and test else test


def package_of(test: str) -> str:
    return test.partition(_MARK)[0] if _MARK in test else ""


def without_package(test: str) -> str:
    """A test's name as its runner prints it."""
    return test.split(_MARK, 1)[-1]
