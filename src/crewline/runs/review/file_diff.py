"""One file's diff as rows, with findings and untested lines placed in the version that is shown."""

import codecs
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from crewline.git.diffs import FileChange, FileVersion, Hunk, hunks_between, moved
from crewline.git.objects import FOLDER, GITLINK
from crewline.git.repository import Repository
from crewline.model.secrets import mask
from crewline.proof.code.languages import language_of
from crewline.runs.review.change import ChangedFile, ReviewedChange
from crewline.runs.review.rounds import Remark

_CONTEXT = 3
_MOST_BYTES = 4_000_000
_MOST_UTF16_BYTES = 400_000
_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_MODES = {"100644": "a plain file", "100755": "executable", "120000": "a link", GITLINK: "a submodule"}


@dataclass
class Row:
    """An added line has no old number, and a removed one no new number."""

    old: int | None
    new: int | None
    skipped: int = 0
    """How many unchanged lines are left out before it."""
    is_unrun: bool = False
    remarks: list[Remark] = field(default_factory=list)


@dataclass
class FileDiff:
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unplaced: list[Remark] = field(default_factory=list)
    """Findings whose line is not in this version."""


def diff_of(change: ReviewedChange, file: ChangedFile) -> FileDiff:
    repo, old, new = change.repo, file.change.old, file.change.new
    found = FileDiff(notes=_mode_notes(file.change), unplaced=file.remarks)
    size = max(repo.objects.size(side.blob) for side in (old, new) if side)
    if size > _MOST_BYTES:
        found.notes.append(f"Too large to show: {size:,} bytes.")
        return found
    before, after = _content(repo, old), _content(repo, new)
    is_utf16 = before.startswith(_UTF16) or after.startswith(_UTF16)
    has_nul = b"\0" in before[:8000] + after[:8000]
    is_binary = size > _MOST_UTF16_BYTES if is_utf16 else has_nul
    if is_binary:
        found.notes.append(f"A binary file: {len(before):,} bytes before, {len(after):,} now.")
        return found
    found.old, found.new = _lines(before), _lines(after)
    found.notes += _text_notes(before, after) if old and new else []
    if not (old and new) or GITLINK in (old.mode, new.mode):
        hunks = [Hunk(range(1, len(found.old) + 1), range(1, len(found.new) + 1))]
    else:
        hunks = _compared(found.old, found.new) if is_utf16 else hunks_between(repo, old.blob, new.blob)
    rows = _all_rows(hunks, len(found.new))
    if new and new.mode != GITLINK and not is_utf16:  # git's line numbers are wrong for UTF-16
        by_line = {row.new: row for row in rows if row.new}
        found.unplaced = _place_remarks(repo, file, new, by_line)
        found.notes += [] if file.is_test else _mark_unrun(change, new, by_line)
    found.rows = _near_changes(rows)
    return found


def _content(repo: Repository, side: FileVersion | None) -> bytes:
    if side is None:
        return b""
    return f"Submodule at {side.blob}\n".encode() if side.mode == GITLINK else repo.objects.content(side.blob)


def _lines(data: bytes) -> list[str]:
    text = data.decode("utf-16" if data.startswith(_UTF16) else "utf-8-sig", errors="backslashreplace")
    # For git only a line feed ends a line, while `splitlines` also splits at other characters.
    lines = [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if data else []
    return lines if mask(text) == text else list(map(mask, lines))


def _compared(old: list[str], new: list[str]) -> list[Hunk]:
    changes = (each[1:] for each in SequenceMatcher(None, old, new).get_opcodes() if each[0] != "equal")
    return [Hunk(range(a + 1, b + 1), range(c + 1, d + 1)) for a, b, c, d in changes]


def _mode_notes(change: FileChange) -> list[str]:
    old, new = change.old, change.new
    if not new or new.mode == (old.mode if old else "100644"):
        return []
    return [f"It is {'now ' if old else ''}{_MODES.get(new.mode, new.mode)}."]


def _text_notes(before: bytes, after: bytes) -> list[str]:
    """Changes that the rows can't show."""
    traits: dict[str, Callable[[bytes], bool]] = {
        "CRLF line endings": lambda data: b"\r\n" in data,
        "a byte order mark": lambda data: data.startswith((codecs.BOM_UTF8, *_UTF16)),
        "a final line break": lambda data: data.endswith((b"\n", b"\n\0")),
    }
    return [
        f"It {'now has' if has(after) else 'no longer has'} {name}."
        for name, has in traits.items()
        if before and after and has(before) != has(after)
    ]


def _all_rows(hunks: list[Hunk], length: int) -> list[Row]:
    rows: list[Row] = []
    line, shift = 1, 0
    for old, new in hunks:
        rows += [Row(each - shift, each) for each in range(line, new.start)]
        rows += [*(Row(each, None) for each in old), *(Row(None, each) for each in new)]
        line, shift = new.stop, new.stop - old.stop
    return rows + [Row(each - shift, each) for each in range(line, length + 1)]


def _near_changes(rows: list[Row]) -> list[Row]:
    wanted = (at for at, row in enumerate(rows) if not (row.old and row.new) or row.remarks)
    near = {each for at in wanted for each in range(max(at - _CONTEXT, 0), min(at + _CONTEXT + 1, len(rows)))}
    places = sorted(near)
    for before, at in zip([-1, *places], places, strict=False):
        rows[at].skipped = at - before - 1
    return [rows[at] for at in places]


def _hunks_since(repo: Repository, version: str, path: str, shown: FileVersion) -> list[Hunk] | None:
    """How the file changed from `version` to the one shown. None if that version of it is not available."""
    entry = repo.objects.entry(version, path) if repo.objects.id_of(version) else None
    return (
        hunks_between(repo, entry.id, shown.blob) if entry and entry.mode not in (FOLDER, GITLINK) else None
    )


def _place_remarks(
    repo: Repository, file: ChangedFile, shown: FileVersion, rows: dict[int, Row]
) -> list[Remark]:
    """Attach each finding to its row. Returns those whose line is not in the version that is shown."""
    versions = {(each.commit, each.path) for each in file.remarks}
    since = {version: _hunks_since(repo, *version, shown) for version in versions}
    unplaced: list[Remark] = []
    for remark in file.remarks:
        hunks, line = since[remark.commit, remark.path], remark.finding.line or 0
        row = rows.get(moved(line, hunks) or 0) if hunks is not None and line > 0 else None
        (row.remarks if row else unplaced).append(remark)
    return unplaced


def _mark_unrun(change: ReviewedChange, shown: FileVersion, rows: dict[int, Row]) -> list[str]:
    """Mark the added rows that no test ran. Returns notes on where coverage is not known."""
    measured = change.measurement
    if measured is None:
        return []
    missed = measured.missed_in(change.repo, shown.path)
    hunks = None if missed is None else _hunks_since(change.repo, measured.version, shown.path, shown)
    if missed is None or hunks is None:
        return ["Coverage was not measured for this file."] if language_of(shown.path) else []
    for line in missed:
        if (row := rows.get(moved(line, hunks) or 0)) and not row.old:
            row.is_unrun = True
    return ["The file changed after coverage was measured. The newer lines are not marked."] if hunks else []
