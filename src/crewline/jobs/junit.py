"""A gate's JUnit XML as an inventory."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from crewline.model.inventory import Case, Ending, Inventory, ending_of_failure
from crewline.model.text import plain

_LARGEST = 200_000_000


def read_reports(files: list[Path], work: Path) -> Inventory | None:
    """None unless there is at least one, and all are whole."""
    # The gate made them, so one may be a link to something that it could not read itself.
    files = [file for file in files if file.is_file() and not file.is_symlink()]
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
        yield Case(name=plain(name.replace(work, "")), ending=_ending(case))


def _ending(case: ElementTree.Element) -> Ending:
    if case.find("skipped") is not None:  # node:test gives a failing `todo` both
        return Ending.SKIPPED
    if (failure := case.find("failure")) is not None:
        message = failure.get("message") or failure.text or ""
        # node:test reports a file that would not load as one test of that name.
        return Ending.BROKEN if message == "test failed" else ending_of_failure(message[:500])
    if (error := case.find("error")) is None:
        return Ending.PASSED
    # PHPUnit reports a test that asserts nothing as an error, and exits 0.
    return Ending.SKIPPED if "Risky" in error.get("type", "") else Ending.BROKEN
