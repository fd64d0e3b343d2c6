"""Recognises text that `sync` generated, or that only points to `.ai/`. Neither is imported."""

import re

from crewline.sync.marks import BLOCK, WORDS

_MARK = re.compile(rf"(?im)^\W*{WORDS}|(?:<!--|#|//)[^\n]*{WORDS}")
_POINTER = re.compile(r"(?<![\w-])\.ai/")


def is_generated(text: str) -> bool:
    return _MARK.search(text) is not None


def without_generated(text: str) -> str:
    """The text without the part that `sync` generated in it."""
    return BLOCK.sub("", text)


def only_points(body: str, name: str) -> bool:
    """Whether the text does little more than refer to a file in `.ai/`."""
    sentences = re.split(r"\n|(?<=[.!?])\s+", body)
    rest = [each for each in sentences if not _POINTER.search(each)]
    if len(rest) == len(sentences):
        return False
    if len(body) < 400 and re.search(rf"\.ai/[\w/-]*/{re.escape(name)}\.md", body):
        return True
    return not any(
        re.search(r"\w", each) for each in rest if not each.startswith("#") and "$ARGUMENTS" not in each
    )
