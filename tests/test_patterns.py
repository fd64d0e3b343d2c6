"""Before 3.11.5, as on Debian 12, Python gets a possessive group wrong: `2(?:\\.\\d++)*+` matches "2."."""

import re
from pathlib import Path

import crewline

_POSSESSIVE_GROUP = re.compile(r"(?<!\()\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_pattern_repeats_a_group_possessively():
    found = [
        f"{file.name}:{number}"
        for file in Path(crewline.__file__).parent.rglob("*.py")
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
        if _POSSESSIVE_GROUP.search(line)
    ]
    assert not found, "write (?>(?:…)*) for (?:…)*+"
