"""Which tests ran in one run of a gate, and how each ended."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum

from crewline.model.base import Record

# Parameters, line numbers, addresses and times may differ between two runs of one test.
_UNSTEADY = re.compile(r"\[.*\]$|\(line \d+\)|0x[0-9a-f]+|\d{4,}", re.DOTALL)
_AROUND_TITLE = re.compile(
    r"^\S+\.rs - | \(line \d+\)| with data set .*|(?<=\w)(\([\w, ]*\))?\[.*\]$", re.DOTALL
)
_SEPARATOR = re.compile("::| > | \u203a ")
_ABSENT = re.compile(
    r"collection failure|ImportError|ModuleNotFound|NameError|has no attribute|unexpected keyword"
    r"|Cannot find module|is not a function|is not defined|not provide an export|undefined (fun|met)"
)


class Ending(StrEnum):
    PASSED = "passed"
    SKIPPED = "skipped"
    FAILED = "failed"
    """It ran, and its result was wrong."""
    BROKEN = "broken"
    """It could not be loaded, or what it calls does not exist."""


class Case(Record):
    name: str
    """Empty where the runner printed only totals."""
    ending: Ending


class Inventory(Record):
    cases: list[Case] = []
    from_report: bool = False
    """Read from JUnit XML, and not from what the runner printed."""

    def named(self, *endings: Ending) -> list[str]:
        return [case.name for case in self.cases if case.ending in endings]

    @property
    def passed(self) -> list[str]:
        return self.named(Ending.PASSED)

    @property
    def red(self) -> list[str]:
        return self.named(Ending.FAILED, Ending.BROKEN)

    @property
    def failed_once(self) -> list[str]:
        """Each failed test once, though runners count it again for each sub-test and tear-down."""
        failed, passed = self.named(Ending.FAILED), set(self.passed)
        if not any(self.red):
            return failed
        return [name for name in dict.fromkeys(failed) if name and name not in passed]


def pooled(inventories: Iterable[Inventory | None]) -> Inventory:
    return Inventory(cases=[case for each in inventories if each for case in each.cases])


def title_of(name: str) -> str:
    """A test's own name, without its file, class, suites and parameters."""
    title = _SEPARATOR.split(_AROUND_TITLE.sub("", name))[-1]
    return title.rpartition(".")[2] if re.fullmatch(r"[\w.]+", title) else title


def missing(wanted: Iterable[str], found: Iterable[str]) -> list[str]:
    """Those of `wanted` that `found` has no counterpart for."""
    wanted_count, found_count = Counter(wanted), Counter(found)
    spare = Counter(_UNSTEADY.sub("", name) for name in (found_count - wanted_count).elements())
    lost = []
    for name in (wanted_count - found_count).elements():
        steady = _UNSTEADY.sub("", name)
        spare[steady] -= 1
        if spare[steady] < 0:
            lost.append(name)
    return lost


def ending_of_failure(message: str) -> Ending:
    return Ending.BROKEN if _ABSENT.search(message) else Ending.FAILED
