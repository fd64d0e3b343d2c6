"""Compares the exporters' outputs with the project's files, and decides what may change.

- Something hand-written, or a link, is kept. That is not drift.
- Something generated and then edited is kept, as is a settings file that can't be parsed. That is drift.
- Something generated whose source has gone is removed, unless it was edited.
"""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from pydantic import JsonValue

from crewline.model.filetext import with_lf
from crewline.sync import marks
from crewline.sync.manifest import Manifest
from crewline.sync.outputs import Block, Entries, GeneratedFile, Syntax
from crewline.sync.tree import Tree, Untouchable, in_style_of

_NAME = re.compile(r"""(?m)^name *[:=] *["']?([^"'\r\n]+)""")
_EDITED = (
    "was edited after it was generated. Move the edit into .ai/, delete the edited copy, "
    "and run `crewline sync` again"
)


@dataclass(frozen=True)
class KeptFile:
    """A file, or an entry in it, that `sync` leaves as it is."""

    path: str
    why: str
    drift: bool = False
    """It makes `sync --check` fail. A hand-written file is the user's choice, so it does not."""


@dataclass
class SyncPlan:
    tree: Tree
    manifest: Manifest
    changes: dict[str, str | None] = field(default_factory=dict)
    """The new text of each path, or None to remove it."""
    kept: list[KeptFile] = field(default_factory=list)
    _names: dict[str, dict[str, str]] = field(default_factory=dict)
    """A cache for `_by_hand`."""

    def add(self, output: GeneratedFile | Block | Entries) -> None:
        if isinstance(output, Entries) and not (output.values or self.manifest.entries.get(output.path)):
            return
        try:
            old = self.tree.read(output.path)
            match output:
                case GeneratedFile():
                    new = self._file(output, old)
                case Block():
                    new = self._block(output, old)
                case Entries():
                    new = self._entries(output, old)
        except Untouchable as reason:
            self.kept.append(KeptFile(reason.culprit or output.path, str(reason)))
        else:
            if new != old:
                self.changes[output.path] = new

    def sweep(self, places: Iterable[str], wanted: Collection[str]) -> None:
        """Removes the generated files in `places` that are no longer `wanted`."""
        for path, text in (found for place in places for found in self.tree.texts(place)):
            if path in wanted or not marks.is_marked(text):
                continue
            if marks.is_unedited(text, path):
                self.changes[path] = None
            else:
                why = (
                    "its source in .ai/ is gone, but it was edited. "
                    f'Delete the file, or keep it as your own by deleting its "{marks.WORDS}" line'
                )
                self.kept.append(KeptFile(path, why, drift=True))

    def _file(self, file: GeneratedFile, old: str | None) -> str | None:
        """The file's new text, or None if it should not exist."""
        if old is not None and not marks.is_marked(old):
            raise Untouchable("it was written by hand. To have it generated instead, delete it")
        if old is not None and not marks.is_unedited(old, file.path):
            self.kept.append(KeptFile(file.path, f"it {_EDITED}", drift=True))
            return old
        for pattern in file.rivals:
            if rival := self._by_hand(pattern).get(_stem(file.path)):
                self.kept.append(
                    KeptFile(rival, f"it was written by hand, and is used in place of {file.path}")
                )
                return None
        new = marks.signed(file.text, file.path)
        return old if with_lf(old or "") == new else in_style_of(old, new)

    def _by_hand(self, pattern: str) -> dict[str, str]:
        """The hand-written files that match, by the name that each defines."""
        if pattern not in self._names:
            self._names[pattern] = {
                (found[1].strip().lower() if (found := _NAME.search(text)) else _stem(path)): path
                for path, text in self.tree.texts(pattern)
                if not marks.is_marked(text)
            }
        return self._names[pattern]

    def _block(self, block: Block, old: str | None) -> str | None:
        """The file's text with its generated part added, replaced or removed."""
        text = old or ""
        found = marks.BLOCK.search(text)
        if marks.is_marked(text) and not (found and marks.is_unedited(found[0], "")):
            self.kept.append(KeptFile(block.path, f"its generated part {_EDITED}", drift=True))
            return old
        before, after = (text[: found.start()], text[found.end() :]) if found else (text, "")
        if not block.text or (block.redundant_if and re.search(block.redundant_if, before + after)):
            return before + after if found else old
        new = marks.signed(f"<!-- {marks.NOTICE} -->\n\n{block.text}\n\n{marks.END}", "")
        if found:
            return old if with_lf(found[0]) == new else before + in_style_of(old, new) + after
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        return text + in_style_of(old, f"{gap}{new}\n")

    def _entries(self, entries: Entries, old: str | None) -> str | None:
        """The file's text with the generated entries brought up to date. It also updates the manifest."""
        try:
            present = entries.syntax.read(old or "")
            changes, digests = self._entry_changes(entries, present)
            new = _edited(entries.syntax, old or "", present, changes) if changes else old
        except (ValueError, RecursionError) as error:
            self.kept.append(KeptFile(entries.path, f"it can't be changed safely: {error}", drift=True))
            return old
        self.manifest.entries[entries.path] = digests
        return new

    def _entry_changes(
        self, entries: Entries, present: dict[str, JsonValue]
    ) -> tuple[dict[str, JsonValue], dict[str, str]]:
        """The entries to set or remove, and the digests of the generated entries after that."""
        wanted = entries.values
        digests = dict(self.manifest.entries.get(entries.path, {}))
        changes: dict[str, JsonValue] = {}
        for name in dict.fromkeys([*wanted, *digests]):
            is_generated = name in digests
            if present.get(name) != wanted.get(name):
                if name in present and digests.get(name) != _digest(present[name]):
                    why = _EDITED if is_generated else "was written by hand"
                    self.kept.append(KeptFile(entries.path, f'its entry "{name}" {why}', drift=is_generated))
                    continue
                changes[name] = wanted.get(name)
            if name not in wanted:
                del digests[name]
            elif name in changes or is_generated:
                digests[name] = _digest(wanted[name])
        return changes, digests


def _edited(syntax: Syntax, text: str, present: dict[str, JsonValue], changes: dict[str, JsonValue]) -> str:
    """The text with the changes made. The edit is textual, so the result is parsed again as a check."""
    new = syntax.edit(text, changes)
    expected = {name: each for name, each in (present | changes).items() if each is not None}
    if _digest(syntax.read(new)) != _digest(expected):
        raise ValueError("crewline can't edit its layout. Reformat it with one entry to a line")
    return new


def _digest(value: object) -> str:
    return marks.fingerprint(json.dumps(value, sort_keys=True, default=str, skipkeys=True))


def _stem(path: str) -> str:
    return PurePosixPath(path).name.partition(".")[0].lower()
