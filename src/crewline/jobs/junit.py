"""A gate's JUnit XML as an inventory."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from crewline.model.inventory import Case, Ending, Inventory, Trouble, ending_of_failure
from crewline.model.secrets import mask
from crewline.model.text import plain

_LARGEST = 200_000_000


def read_reports(files: list[Path], work: Path) -> Inventory | None:
    """None unless there is at least one, and all are whole."""
    # The gate made them, so one may be a link to something that it could not read itself.
    files = [file for file in files if os.access(file, os.R_OK) and file.is_file() and not file.is_symlink()]
    if not files or sum(file.stat().st_size for file in files) > _LARGEST:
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
    def words(element: ElementTree.Element) -> str:
        return mask(plain((element.get("message") or element.text or "").replace(work, ""))).strip()[:500]

    if (skipped := case.find("skipped")) is not None:  # node:test gives a failing `todo` both
        reason = words(skipped)
        if reason == "collection skipped":  # pytest, of a whole file
            reason = mask(plain(skipped.text or "")).rpartition("Skipped: ")[2].rstrip("'\")")[:500]
        is_expected = "xfail" in skipped.get("type", "")
        return Case(
            name=name, ending=Ending.SKIPPED, message=f"expected to fail {reason}" if is_expected else reason
        )
    if (failure := case.find("failure")) is not None:
        message = words(failure)
        if message == "test failed":  # node:test reports a file that would not load as one test of that name
            return Case(name=name, ending=Ending.BROKEN)
        return Case.red(name, ending_of_failure(message), f"{_error_type(failure)}{message}")
    if (error := case.find("error")) is None:
        return Case(name=name, ending=Ending.PASSED)
    # PHPUnit reports a test that asserts nothing as an error, and exits 0.
    if "Risky" in error.get("type", ""):
        return Case(name=name, ending=Ending.SKIPPED, message="it asserts nothing")
    return Case.red(name, Ending.BROKEN, f"{_error_type(error)}{words(error)}", Trouble.CRASH)


def _error_type(element: ElementTree.Element) -> str:
    """What leads the message. node:test has it only in the text."""
    cause = (
        re.search(r"\bcause: (\w+)", element.text or "") if element.get("type") == "testCodeFailure" else None
    )
    name = cause[1] if cause else element.get("type")
    return f"{name[:100]}: " if name else ""
