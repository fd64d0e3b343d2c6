"""Compares the output that a page shows with what a command printed.

Ids, times and costs may differ, as may spacing and line breaks. `…` stands for any text within a line.
"""

import difflib
import re

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_VARYING = re.compile(r"\b[0-9a-f]{8,40}\b|\d\d:\d\d:\d\d|\$\d+\.\d+|\b(?:\d+m)?\d+(?:\.\d+)? ?s\b")


def without_escapes(printed):
    return _ESCAPES.sub("", printed).replace("\r\n", "\n").replace("\r", "\n")


def _steady(line):
    return " ".join(_VARYING.sub("#", line).split())


def occurs(shown, printed):
    parts = (re.escape(part.strip()).replace(r"\ ", r"\s") for part in _steady(shown).split("…"))
    return re.search(".*".join(parts), "\n".join(map(_steady, printed.splitlines()))) is not None


def nearest(shown, printed):
    """The printed line that is most like the shown one, without its time of day."""
    lines = [re.sub(r"^\d\d:\d\d:\d\d  ", "", line.rstrip()) for line in printed.splitlines()]
    return max(lines, key=lambda line: difflib.SequenceMatcher(None, _steady(shown), _steady(line)).ratio())
