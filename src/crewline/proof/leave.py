"""Which tests a task was given leave to change, by `edits_tests`."""

import re
from fnmatch import fnmatchcase
from functools import cache
from pathlib import PurePosixPath

from crewline.model.inventory import title_of
from crewline.proof.trees import Trees

_STARTS_WITH_FILE = re.compile(r"[\w./-]+\.(py|[cm]?[jt]sx?)(?=::| >|$)")
_STARTS_WITH_MODULE = re.compile(r"(\w+\.)*(test_\w+|\w+_test)(?=\.\w|::)")
_QUOTED_TITLE = re.compile(r"""(?:\b(?:test|it|describe)[.\w]*|[)`])\(\s*(['"`])(.{3,}?)\1\s*,""")
_PLACEHOLDER = re.compile(r"%\w|\$\{.*?\}|\$\w+")


def has_leave(trees: Trees, name: str) -> bool:
    """A glob frees whole files, or after `::` single tests of them."""
    if not name:
        return False
    for glob in trees.leave:
        file, _, test = glob.partition("::")
        if test and not fnmatchcase(title_of(name), title_of(test)):
            continue
        if any(_is_in(trees, name, path) for path in trees.files_at_base(file)):
            return True
    # A new file can't hold a test of the base, but it can fail to load among them.
    return any(_starts_with(name, path) for path in trees.freed)


def _is_in(trees: Trees, name: str, path: str) -> bool:
    """Runners name a test by its file, by its module, or only by its title, which its file then holds."""
    if _starts_with(name, path):
        return True
    if _STARTS_WITH_FILE.match(name) or _STARTS_WITH_MODULE.match(name):
        return False
    return _holds(trees.text(path), title_of(name))


def _starts_with(name: str, path: str) -> bool:
    # unittest and node:test put a word of their own before a file that they could not load.
    bare = name.removeprefix("unittest.loader._FailedTest.").removeprefix("test::")
    return f"{bare.replace('/', '.').replace('::', '.')}.".startswith(_modules(path))


@cache
def _modules(path: str) -> tuple[str, ...]:
    """A name may lack the folders above where the runner was started."""
    parts = PurePosixPath(path).with_suffix("").parts
    return tuple(f"{'.'.join(parts[start:])}." for start in range(len(parts)))


def _holds(text: str, title: str) -> bool:
    if title in text and re.search(rf"(?<!\w){re.escape(title)}(?!\w)", text):
        return True
    return any(pattern.search(title) for pattern in _title_patterns(text))


@cache
def _title_patterns(text: str) -> list[re.Pattern[str]]:
    """A title may be filled in from a table, and some reporters put the suites' titles before it."""
    templates = (_PLACEHOLDER.split(quoted) for _, quoted in _QUOTED_TITLE.findall(text))
    return [
        re.compile(".*".join(map(re.escape, parts)) + "$") for parts in templates if "".join(parts).strip()
    ]
