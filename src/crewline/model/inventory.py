"""Which tests ran in one run of a gate, and how each ended."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from typing import Self

from crewline.model.base import Record
from crewline.model.packages import in_package, without_package
from crewline.model.text import headline, some

# Parameters, line numbers, addresses and times may differ between two runs of one test.
_UNSTEADY = re.compile(r"\[.*\]$|\(line \d+\)|0x[0-9a-f]+|\d{4,}", re.DOTALL)
_AROUND_TITLE = re.compile(
    r"^\S+\.rs - | \(line \d+\)| with data set .*|(?<=\w)(\([\w, ]*\))?\[.*\]$", re.DOTALL
)
SEPARATOR = re.compile("::| > | \u203a ")
_ABSENT = re.compile(
    r"collection failure|ImportError|ModuleNotFound|NameError|has no attribute|unexpected keyword"
    r"|Cannot find module|is not a function|is not defined|not provide an export|undefined (fun|met)"
)


_NO_SUCH_NAME = re.compile(
    r"hasattr\(|callable\(|toBeDefined|typeof |(?s:undefined.{0,40}function|function.{0,40}undefined)"
    r"|is not a constructor|takes (from )?\d.* positional|[Cc]lass .* not found|NoSuchMethod|NoClassDefFound"
    r"|does not have the attribute|must be a method|[Pp]roperty \S+ does not exist"  # from mocks
)
_ON_A_PLAIN_VALUE = re.compile(r"'(NoneType|str|bytes|int|float|bool|list|tuple|dict|set)' object has no")
_ASSERTION = re.compile(
    r"Assert\w*(Error|Exception|Failure)|^assert\b|ERR_ASSERTION|\bexpect\(|Expectation\w*(Failed|Error)"
    r"|ComparisonFailure|^Failed\b|[Ss]napshot|^(Error: )?expected "
    r"|\nExpected:\n|TestingLibraryElementError|mockito\.exceptions\.verif"
)


class Trouble(StrEnum):
    """Why a test is red."""

    ASSERTION = "assertion"
    CRASH = "crash"
    MISSING_NAME = "missing name"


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
    message: str = ""
    """The start of the runner's message on why the test is red or was skipped."""
    trouble: Trouble | None = None
    """None where the runner does not say."""

    @classmethod
    def red(cls, name: str, ending: Ending, message: str, trouble: Trouble | None = None) -> Self:
        """A failed or broken test. Without `trouble` from the runner, it is inferred from the message."""
        message = message.strip()[:500]
        if message and not _ON_A_PLAIN_VALUE.search(message) and _is_about_a_missing_name(message):
            trouble = Trouble.MISSING_NAME
        elif message and not trouble:
            trouble = Trouble.ASSERTION if _ASSERTION.search(message) else Trouble.CRASH
        return cls(name=name, ending=ending, message=message, trouble=trouble)

    @property
    def is_red(self) -> bool:
        return self.ending in (Ending.FAILED, Ending.BROKEN)

    @property
    def failed_an_assertion(self) -> bool:
        return self.trouble is Trouble.ASSERTION or (not self.trouble and self.ending is Ending.FAILED)


class Inventory(Record):
    cases: list[Case] = []
    from_report: bool = False
    """Read from JUnit XML, and not from what the runner printed."""

    def of_package(self, folder: str | None) -> Self:
        if not folder:
            return self
        cases = [case.model_copy(update={"name": in_package(folder, case.name)}) for case in self.cases]
        return self.model_copy(update={"cases": cases})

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

    def about_skipped(self) -> str | None:
        """A sentence with the number of skipped tests and the runner's reasons, if any were skipped."""
        reasons = Counter(headline(case.message, 120) for case in self.cases if case.ending is Ending.SKIPPED)
        if not reasons:
            return None
        given = [f'"{reason}" ({count})' for reason, count in reasons.most_common() if reason]
        why = f"The runner says: {some(given, 5)}." if given else "The runner gives no reason."
        count = reasons.total()
        return f"{count} of {len(self.cases)} tests {'was' if count == 1 else 'were'} skipped. {why}"


def pooled(inventories: Iterable[Inventory | None]) -> Inventory:
    return Inventory(cases=[case for each in inventories if each for case in each.cases])


def title_of(name: str) -> str:
    """A test's own name, without its file, class, suites and parameters."""
    title = SEPARATOR.split(_AROUND_TITLE.sub("", without_package(name)))[-1]
    return title.rpartition(".")[2] if re.fullmatch(r"[\w.]+", title) else title


def steady(name: str) -> str:
    """A test's name without what may differ between two runs of it."""
    return _UNSTEADY.sub("", name)


def missing(wanted: Iterable[str], found: Iterable[str]) -> list[str]:
    """The test names in `wanted` that have no counterpart in `found`."""
    wanted_count, found_count = Counter(wanted), Counter(found)
    spare = Counter(map(steady, (found_count - wanted_count).elements()))
    lost = []
    for name in (wanted_count - found_count).elements():
        spare[steady(name)] -= 1
        if spare[steady(name)] < 0:
            lost.append(name)
    return lost


def _is_about_a_missing_name(message: str) -> bool:
    return bool(_ABSENT.search(message) or _NO_SUCH_NAME.search(message))


def ending_of_failure(message: str) -> Ending:
    return Ending.BROKEN if _ABSENT.search(message) else Ending.FAILED
