"""Which tests a task was given leave to change, by `edits_tests`."""

import re
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from crewline.proof.subject import Subject

_NAMES_ITS_FILE = re.compile(
    r"[\w./-]+\.(py|[cm]?[jt]sx?)\b(?=::| >|$)|(\w+\.)*(test_\w+|\w+_test)(?=\.\w|::)"
)


def has_leave(subject: Subject, name: str) -> bool:
    """Runners name a test by its file, its module, or only its title, which its file then holds."""
    title = re.split(r"::| > | › ", re.sub(r"\[.*| \(line \d+\)", "", name))[-1]  # noqa: RUF001
    for glob in subject.edits_tests:
        file, _, test = glob.rpartition("::")
        if file and fnmatchcase(title.rpartition(".")[2], test) and _is_in(name, file.partition("::")[0]):
            return True
    freed = subject.trees.freed
    if _NAMES_ITS_FILE.match(name):
        return any(_is_in(name, path) for path in freed)
    # Jest joins a test's title to its suites' with spaces.
    titles = {text for old in freed.values() for text in re.findall(r"""\(\s*['"`](.{3,}?)['"`]\s*,""", old)}
    word = re.escape(title.rpartition(".")[2])
    return bool(title) and (
        any(title.endswith(each) for each in titles)
        or any(re.search(rf"(?<!\w){word}(?!\w)", old) or _is_in(name, path) for path, old in freed.items())
    )


def _is_in(name: str, path: str) -> bool:
    """A name may lack the folders above where the runner was started."""
    parts = PurePosixPath(path).with_suffix("").parts
    dotted = name.replace("/", ".")
    return any(re.match(rf"{re.escape('.'.join(parts[start:]))}\b", dotted) for start in range(len(parts)))
