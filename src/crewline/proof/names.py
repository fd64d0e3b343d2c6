"""Matches the name that a runner gives a test with the file that contains the test."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import PurePosixPath

from crewline.model.inventory import title_of
from crewline.model.packages import from_top, is_inside, package_of, without_package

_STARTS_WITH_FILE = re.compile(r"[\w./-]+\.(py|[cm]?[jt]sx?)(?=::| >|$)")
_STARTS_WITH_MODULE = re.compile(r"(\w+\.)*(test_\w+|\w+_test)(?=\.\w|::)")
_QUOTED_TITLE = re.compile(r"""(?:\b(?:test|it|describe)[.\w]*|[)`])\(\s*(['"`])(.{3,}?)\1\s*,""")
_PLACEHOLDER = re.compile(r"%\w|\$\{.*?\}|\$\w+")


def is_in(name: str, path: str, text: str) -> bool:
    """Whether the test is in this file, whose content is `text`.

    Runners name a test by its file, by its module, or only by its title. A title is looked for in `text`.
    """
    may_contain_it = not names_a_file(name) and is_inside(package_of(name), path)
    return starts_with(name, path) or (may_contain_it and _has_title(text, title_of(name)))


def is_of_another_package(name: str, path: str, packages: Iterable[str]) -> bool:
    """Whether the file is in another package with its own gate, and only shares its name with the test's."""
    own = package_of(name)
    package = max((each for each in packages if is_inside(each, path)), key=len, default="")
    if len(package) <= len(own) or not names_a_file(name):
        return False
    return not _dotted(name).startswith(_modules(path)[: package.count("/") + 1])


def names_a_file(name: str) -> bool:
    """Whether the test's name begins with a file or a module."""
    name = without_package(name)
    return bool(_STARTS_WITH_FILE.match(name) or _STARTS_WITH_MODULE.match(name))


def starts_with(name: str, path: str) -> bool:
    """Whether the test's name begins with this file, or with its module."""
    package, bare = package_of(name), without_package(name)
    if package and bare.startswith("../"):
        return _dotted(from_top(package, bare)).startswith(_modules(path)[0])
    return is_inside(package, path) and _dotted(name).startswith(_modules(path))


def _dotted(name: str) -> str:
    # unittest and node:test put a word of their own before a file that they could not load.
    bare = without_package(name).removeprefix("unittest.loader._FailedTest.").removeprefix("test::")
    return f"{bare.replace('/', '.').replace('::', '.')}."


@cache
def _modules(path: str) -> tuple[str, ...]:
    """Each dotted name that the file may have.

    A runner leaves out the folders above the one that it starts in.
    """
    parts = PurePosixPath(path).with_suffix("").parts
    return tuple(f"{'.'.join(parts[start:])}." for start in range(len(parts)))


def _has_title(text: str, title: str) -> bool:
    if title in text and re.search(rf"(?<!\w){re.escape(title)}(?!\w)", text):
        return True
    return any(pattern.search(title) for pattern in _title_patterns(text))


@cache
def _title_patterns(text: str) -> list[re.Pattern[str]]:
    """A pattern for each quoted test title in a file.

    A title may have placeholders that are filled from a table, and some reporters put the suites' titles
    first.
    """
    templates = (_PLACEHOLDER.split(quoted) for _, quoted in _QUOTED_TITLE.findall(text))
    return [
        re.compile(".*".join(map(re.escape, parts)) + "$") for parts in templates if "".join(parts).strip()
    ]
