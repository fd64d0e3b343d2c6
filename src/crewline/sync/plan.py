"""Holds what the tools ask for against what is there, and decides what may change."""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from pydantic import JsonValue

from crewline.model.filetext import with_lf
from crewline.sync import marks
from crewline.sync.manifest import Manifest
from crewline.sync.outputs import Block, Entries, File
from crewline.sync.tree import Tree, Untouchable, in_style_of

_NAME = re.compile(r"""(?m)^name *[:=] *["']?([^"'\r\n]+)""")
_EDITED = "was edited after it was generated. Move the edit into .ai/, delete this copy, and sync again"


@dataclass(frozen=True)
class KeptFile:
    path: str
    why: str
    drift: bool = False
    """A person's own file is a choice that they made, and so no drift."""


@dataclass
class SyncPlan:
    tree: Tree
    manifest: Manifest
    changes: dict[str, str | None] = field(default_factory=dict)
    """The new text of each path, or None to remove it."""
    kept: list[KeptFile] = field(default_factory=list)
    _names: dict[str, dict[str, str]] = field(default_factory=dict)

    def add(self, output: File | Block | Entries) -> None:
        if isinstance(output, Entries) and not (output.values or self.manifest.entries.get(output.path)):
            return
        try:
            old = self.tree.read(output.path)
            match output:
                case File():
                    new = self._file(output, old)
                case Block():
                    new = self._block(output, old)
                case Entries():
                    new = self._entries(output, old or "")
        except Untouchable as reason:
            self.kept.append(KeptFile(reason.culprit or output.path, str(reason)))
        else:
            if new != old:
                self.changes[output.path] = new

    def sweep(self, places: Iterable[str], wanted: Collection[str]) -> None:
        for path, text in (found for place in places for found in self.tree.texts(place)):
            if path in wanted or not marks.is_marked(text):
                continue
            if marks.is_unedited(text, path):
                self.changes[path] = None
            else:
                why = "it is no longer generated, but was edited. Delete it, or its marker line"
                self.kept.append(KeptFile(path, why, drift=True))

    def _file(self, file: File, old: str | None) -> str | None:
        if old is not None and not marks.is_marked(old):
            raise Untouchable("it was written by hand")
        if old is not None and not marks.is_unedited(old, file.path):
            self.kept.append(KeptFile(file.path, f"it {_EDITED}", drift=True))
            return old
        for pattern in file.rivals:
            if rival := self._by_hand(pattern).get(_stem(file.path)):
                self.kept.append(KeptFile(rival, f"it was written by hand, and stands for {file.path}"))
                return None
        new = marks.signed(file.text, file.path)
        return old if with_lf(old or "") == new else in_style_of(old, new)

    def _by_hand(self, pattern: str) -> dict[str, str]:
        """Paths, by the name that each file defines."""
        if pattern not in self._names:
            self._names[pattern] = {
                (found[1].strip().lower() if (found := _NAME.search(text)) else _stem(path)): path
                for path, text in self.tree.texts(pattern)
                if not marks.is_marked(text)
            }
        return self._names[pattern]

    def _block(self, block: Block, old: str | None) -> str | None:
        text = old or ""
        found = marks.BLOCK.search(text)
        if marks.is_marked(text) and not (found and marks.is_unedited(found[0], "")):
            self.kept.append(KeptFile(block.path, f"our part of it {_EDITED}", drift=True))
            return old
        before, after = (text[: found.start()], text[found.end() :]) if found else (text, "")
        if not block.text or (block.needless and re.search(block.needless, before + after)):
            return before + after if found else old
        new = marks.signed(f"<!-- {marks.NOTICE} -->\n\n{block.text}\n\n{marks.END}", "")
        if found:
            return old if with_lf(found[0]) == new else before + in_style_of(old, new) + after
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        return text + in_style_of(old, f"{gap}{new}\n")

    def _entries(self, entries: Entries, old: str) -> str | None:
        path, wanted = entries.path, entries.values
        ours = dict(self.manifest.entries.get(path, {}))
        changes: dict[str, JsonValue] = {}
        try:
            present = entries.syntax.read(old)
            for name in dict.fromkeys([*wanted, *ours]):
                if present.get(name) == wanted.get(name):
                    pass
                elif name not in present or ours.get(name) == _digest(present[name]):
                    changes[name] = wanted.get(name)
                else:
                    why = _EDITED if name in ours else "was written by hand"
                    self.kept.append(KeptFile(path, f'its entry "{name}" {why}', drift=name in ours))
                    continue
                if name not in wanted:
                    del ours[name]
                elif name in changes or name in ours:
                    ours[name] = _digest(wanted[name])
            new = entries.syntax.edit(old, changes) if changes else old
            expected = {name: each for name, each in (present | changes).items() if each is not None}
            if changes and _digest(entries.syntax.read(new)) != _digest(expected):
                raise ValueError("its layout is too unusual")
        except (ValueError, RecursionError) as error:
            self.kept.append(KeptFile(path, f"it can't be changed safely: {error}", drift=True))
            return self.tree.read(path)
        self.manifest.entries[path] = ours
        return new


def _digest(value: object) -> str:
    return marks.fingerprint(json.dumps(value, sort_keys=True, default=str, skipkeys=True))


def _stem(path: str) -> str:
    return PurePosixPath(path).name.partition(".")[0].lower()
