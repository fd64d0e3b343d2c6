"""Reads what a gate wrote to $CREWLINE_COVERAGE: LCOV, or Go's profile."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from crewline.jobs.reports import LARGEST_REPORT, is_plain_file
from crewline.model.coverage import Coverage
from crewline.model.packages import up_to_top

_GO_BLOCK = re.compile(r"^(.+):(\d{1,7})\.\d+,(\d{1,7})\.\d+ \d+ (\d+) *$", re.MULTILINE)
_LONGEST_BLOCK = 10_000


def read_coverage(place: Path, work: Path, folder: str | None = None) -> Coverage | None:
    """Read the report at `place`, or give None if there is none.

    Jest and Vitest make `place` a folder that contains lcov.info. `folder` is where the gate started.
    """
    if not os.access(place, os.R_OK):  # the gate may have removed its permissions
        return None
    file = place / "lcov.info" if place.is_dir() else place
    if place.is_symlink() or not is_plain_file(file) or file.stat().st_size > LARGEST_REPORT:
        return None
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    ran = defaultdict[str, dict[int, bool]](dict)
    reader = _go if text.lstrip().startswith("mode:") else _lcov
    for path, line, has_run in reader(text, work, folder):
        ran[path][line] = has_run or ran[path].get(line, False)
    missed = {path: sorted(line for line in lines if not lines[line]) for path, lines in ran.items()}
    return Coverage(missed=missed) if missed else None


def _lcov(text: str, work: Path, folder: str | None) -> Iterator[tuple[str, int, bool]]:
    path = ""
    for line in map(str.strip, text.splitlines()):
        if line.startswith("SF:"):
            # Most tools name files from where they start, and some from their workspace's top.
            files = [work / each / line[3:] for each in up_to_top(folder)]
            path = os.path.relpath(next(filter(os.path.exists, files), files[0]), work).replace(os.sep, "/")
        elif path and (found := re.match(r"DA:(\d{1,9}),(\d+)", line)):
            yield path, int(found[1]), bool(found[2].strip("0"))


def _go(text: str, work: Path, folder: str | None) -> Iterator[tuple[str, int, bool]]:
    """Go's profile names files by import path, so each go.mod tells which folder a module is in."""
    folders = {}
    starts = [work / each for each in reversed(up_to_top(folder))]
    globs = ("go.mod", "*/go.mod", "*/*/go.mod")
    for manifest in (each for start in starts for glob in globs for each in start.glob(glob)):
        text_of_manifest = manifest.read_text(errors="replace") if is_plain_file(manifest) else ""
        if found := re.search(r'(?m)^module\s+"?([^\s"]+)', text_of_manifest):
            folders[f"{found[1]}/"] = manifest.parent.relative_to(work)
    for name, first, last, count in _GO_BLOCK.findall(text):
        module = max((each for each in folders if name.startswith(each)), key=len, default=None)
        path = (folders[module] / name.removeprefix(module)).as_posix() if module else name
        for line in range(int(first), int(last) + 1)[:_LONGEST_BLOCK]:
            yield path, line, bool(count.strip("0"))
