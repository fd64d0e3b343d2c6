"""Reads a gate's JUnit XML reports as an inventory."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from crewline.jobs.reports import LARGEST_REPORT, is_plain_file
from crewline.model.inventory import Case, Ending, Inventory, Trouble, ending_of_failure
from crewline.model.secrets import mask
from crewline.model.text import plain


def read_reports(files: list[Path], work: Path) -> Inventory | None:
    """Read the reports that exist. None if there is none, or if any of them is incomplete."""
    files = [file for file in files if is_plain_file(file)]
    if not files or sum(file.stat().st_size for file in files) > LARGEST_REPORT:
        return None
    try:
        cases = [case for file in files for case in _cases(ElementTree.parse(file).getroot(), f"{work}/")]
    except (ElementTree.ParseError, LookupError, ValueError):
        return None
    return Inventory(cases=cases, from_report=True)


def _cases(root: ElementTree.Element, work: str) -> Iterator[Case]:
    for case in root.iter("testcase"):
        name = "::".join(filter(None, (case.get("classname"), case.get("name"))))
        yield _case(plain(name.replace(work, "")), case, work)


def _case(name: str, case: ElementTree.Element, work: str) -> Case:
    def message_of(element: ElementTree.Element) -> str:
        return mask(plain((element.get("message") or element.text or "").replace(work, ""))).strip()[:500]

    # Checked first, since node:test marks a failing `todo` as both skipped and failed.
    if (skipped := case.find("skipped")) is not None:
        reason = message_of(skipped)
        if reason == "collection skipped":  # pytest skipped a whole file
            reason = mask(plain(skipped.text or "")).rpartition("Skipped: ")[2].rstrip("'\")")[:500]
        is_expected = "xfail" in skipped.get("type", "")
        return Case(
            name=name, ending=Ending.SKIPPED, message=f"expected to fail {reason}" if is_expected else reason
        )
    if (failure := case.find("failure")) is not None:
        message = message_of(failure)
        if message == "test failed":  # node:test reports a file that would not load as one test of that name
            return Case(name=name, ending=Ending.BROKEN)
        return Case.red(name, ending_of_failure(message), f"{_error_type(failure)}{message}")
    if (error := case.find("error")) is None:
        return Case(name=name, ending=Ending.PASSED)
    # PHPUnit reports a test that asserts nothing as an error, and exits 0.
    if "Risky" in error.get("type", ""):
        return Case(name=name, ending=Ending.SKIPPED, message="it asserts nothing")
    return Case.red(name, Ending.BROKEN, f"{_error_type(error)}{message_of(error)}", Trouble.CRASH)


def _error_type(element: ElementTree.Element) -> str:
    """The error's type, as a prefix for its message. node:test gives it only in the element's text."""
    name = element.get("type")
    if name == "testCodeFailure" and (cause := re.search(r"\bcause: (\w+)", element.text or "")):
        name = cause[1]
    return f"{name[:100]}: " if name else ""
