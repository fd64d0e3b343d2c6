"""Copies in the text that a file points to, and names what it does not copy."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from crewline.crew.layers import read_text
from crewline.model.errors import BadInput
from crewline.model.filetext import with_lf
from crewline.sync.importing.origins import without_generated
from crewline.sync.importing.survey import is_ignored, is_personal

_CODE = r"(?s:^ *(?P<fence>```+|~~~+).*?(?:^ *(?P=fence)|\Z))|`[^`\n]+`"
_MENTION = re.compile(rf"(?m){_CODE}|(?<![^\s(*])@(?P<path>[\w.~/](?:[\w.~/@+-]|\\ )*(?<![.]))")
_LINK = re.compile(rf"(?m){_CODE}|(?:\]\(|#file:)(?P<path>[\w./-]+\.\w+)")
_SECRET_FILE = re.compile(
    r"(?i)^\.(env|netrc|npmrc)|\.(env|pem|key)$|(secret|token|password|credential|key)s?(\.txt)?$"
)
_MOST_HOPS = 5


@dataclass(frozen=True)
class Files:
    root: Path
    start: Path
    """The folder that was asked for. Nothing is read outside it and the project."""

    def shown(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def top_of(self, path: Path) -> Path | None:
        real = Path(os.path.realpath(path))
        return next(
            (top for top in (self.root.resolve(), self.start.resolve()) if real.is_relative_to(top)), None
        )

    def text(self, path: Path) -> str:
        if self.top_of(path) is None:
            raise BadInput("a link that leads out of the project. Import its target.", self.shown(path))
        real = Path(os.path.realpath(path))
        if real.name != path.name and (is_personal(real) or _SECRET_FILE.search(real.name)):
            raise BadInput("a link to a file that may hold secrets. Import its target.", self.shown(path))
        return with_lf(read_text(path, self.shown(path)))

    def refusal(self, path: Path) -> str:
        """Why a file that another points to is not copied. Only shared prose is, to keep secrets out."""
        top, real = self.top_of(path), Path(os.path.realpath(path))
        if top is None or "~" in path.parts:
            return "outside the project"
        if not os.path.isfile(real):  # noqa: PTH113 (false for a name that is too long)
            return "no such file"
        if (
            real.suffix.lower() not in (".md", ".mdc", ".mdx", ".markdown", ".txt", ".rst")
            and real.name != "README"
        ):
            return "not prose"
        return (
            "private" if _SECRET_FILE.search(real.name) or is_personal(real) or is_ignored(real, top) else ""
        )


@dataclass
class References:
    """Those of one role, command or rule."""

    files: Files
    lost: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    """The files whose text was copied in."""

    def expand_mentions(self, text: str, file: Path, rules: Collection[Path], hops: int = 1) -> str:
        """`@path`, as in CLAUDE.md. The `rules` are imported by themselves."""
        below: list[str] = []

        def content(found: re.Match[str]) -> str:
            typed = found["path"]
            if not typed or ".ai/" in typed or not self._names_file(typed, file.parent):
                return found[0]
            target = _joined(file.parent, typed)
            before, after = text[: found.start()].rpartition("\n")[2], text[found.end() :].partition("\n")[0]
            is_alone = not (before + after).strip()
            if target in rules or self.files.shown(target) in self.parts:
                return "" if is_alone else found[0]
            if why := self.files.refusal(target) or ("nested too deeply" if hops > _MOST_HOPS else ""):
                self.lost.append(f"the text of @{typed} ({why})")
                return found[0]
            try:
                inner = self._copy(target)
            except BadInput:
                self.lost.append(f"the text of @{typed} (it can't be read)")
                return found[0]
            inner = self.expand_mentions(inner, target, rules, hops + 1)
            below.extend([] if is_alone else [inner])
            return inner if is_alone else self.files.shown(target)

        expanded = _MENTION.sub(content, text)
        return "\n\n".join([expanded.strip(), *below]).strip()

    def expand_files(self, text: str, folder: Path) -> str:
        """`{file:path}`, as in opencode.json."""

        def content(found: re.Match[str]) -> str:
            if ".ai/" in found[1]:
                return found[0]
            target = _joined(folder, found[1])
            if not (why := self.files.refusal(target)):
                return self._copy(target)
            if found[0] == text:
                raise BadInput(f"its text is in {found[1]}, which is not copied ({why}).")
            self.lost.append(f"the text of {found[0]} ({why})")
            return found[0]

        return re.sub(r"\{file:([^}\0]+)\}", content, text)

    def name_mentions(self, text: str, file: Path) -> None:
        """In a command, `@path` means the file as it is at each use, so a copy would go stale."""
        for found in _MENTION.finditer(text):
            typed = found["path"]
            if typed and ".ai/" not in typed and self._names_file(typed, self.files.start, file.parent):
                self.lost.append("attaching the files named with @ (the names stay)")

    def name_links(self, text: str, file: Path) -> None:
        targets = (_joined(file.parent, found["path"]) for found in _LINK.finditer(text) if found["path"])
        is_moved = file.parent != self.files.root
        if is_moved and any(self.files.top_of(each) and os.path.lexists(each) for each in targets):
            self.lost.append("where relative links lead")

    def _names_file(self, typed: str, *folders: Path) -> bool:
        """Rather than a person, a package or a decorator."""
        if re.search(r"^(~|\.{1,2})/|^/.*\.|\.(md|txt)$", typed):
            return True
        targets = (_joined(folder, typed) for folder in folders)
        return any(self.files.top_of(each) and os.path.isfile(each) for each in targets)  # noqa: PTH113

    def _copy(self, file: Path) -> str:
        text = without_generated(self.files.text(file)).strip()
        self.parts.append(self.files.shown(file))
        self.name_links(text, file)
        return text


def _joined(folder: Path, typed: str) -> Path:
    return Path(os.path.normpath(folder / typed.replace("\\ ", " ")))
