"""Relative POSIX paths, and which folders are not real packages."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

_SAMPLES = re.compile(r"(?i)_*(\w+[-_])?(examples?|samples|fixtures?|demos?|playgrounds?|test_?data)_*")
_NOT_OURS = re.compile(
    r"(?i)_*(templates?|template-.*|starters|vendor(ed)?|third[-_]?party|node_modules|site-packages)_*|.*\{\{.*"
)
_AUXILIARY = re.compile(
    r"(?i)\..*|_*(tests?([-_]\w+)?|testing|docs?|website|bench|benches|benchmarks?|fuzz)_*"
)


def joined(folder: str, path: str) -> str:
    """The normalised path. Here all paths are POSIX and relative to the root, which is written as a dot."""
    return posixpath.normpath(posixpath.join(folder, path))


def inside(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(f"{folder}/")


def relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def nearest(path: str, folders: Iterable[str]) -> str | None:
    """The innermost of the folders that contain this path."""
    return max(
        (each for each in folders if inside(path, each)), key=lambda f: (f != ".", len(f)), default=None
    )


def is_sample(folder: str) -> bool:
    """Whether it is an example, a fixture, a template or vendored code.

    `templates/x` and `vendor/x` count, but `packages/template` may be a real package.
    """
    parts = PurePosixPath(folder).parts
    return any(map(_SAMPLES.fullmatch, parts)) or any(map(_NOT_OURS.fullmatch, parts[:-1] or parts))


def is_auxiliary(folder: str) -> bool:
    """Whether it is a sample, tests, docs or the like.

    A manifest there counts only if a workspace lists it.
    """
    parts = PurePosixPath(folder).parts
    return is_sample(folder) or any(_AUXILIARY.fullmatch(part) or _NOT_OURS.fullmatch(part) for part in parts)
