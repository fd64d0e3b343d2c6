"""Copies in the text of files that a rule or role refers to, and reports those that are not copied."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from crewline.crew.layers import read_text
from crewline.model.errors import BadInput
from crewline.model.filetext import with_lf
from crewline.sync.importing.origins import without_generated
from crewline.sync.importing.pages import ATTACHED_FILES
from crewline.sync.importing.survey import is_ignored, is_personal

_CODE = r"(?s:^ *(?P<fence>```+|~~~+).*?(?:^ *(?P=fence)|\Z))|`[^`\n]+`"
_MENTION = re.compile(rf"(?m){_CODE}|(?<![^\s(*])@(?P<path>[\w.~/](?:[\w.~/@+-]|\\ )*(?<![.]))")
_LINK = re.compile(rf"(?m){_CODE}|(?:\]\(|#file:)(?P<path>[\w./-]+\.\w+)")
_SECRET_FILE = re.compile(
    r"(?i)^\.(env|netrc|npmrc)|\.(env|pem|key)$|(secret|token|password|credential|key)s?(\.txt)?$"
)
_MAX_HOPS = 5
_PROSE = (".md", ".mdc", ".mdx", ".markdown", ".txt", ".rst")


@dataclass(frozen=True)
class SourceFiles:
    """Reads the files to import, and keeps secrets and files from elsewhere out."""

    root: Path
    start: Path
    """The folder that the user named. Nothing outside it and the project is read."""

    def shown(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def top_of(self, path: Path) -> Path | None:
        """The project's root or `start`, whichever contains the file after following links. Or None."""
        real = Path(os.path.realpath(path))
        return next(
            (top for top in (self.root.resolve(), self.start.resolve()) if real.is_relative_to(top)), None
        )

    def text(self, path: Path) -> str:
        if self.top_of(path) is None:
            raise BadInput(
                "a link that leads out of the project. To import its target, run `crewline import TARGET`.",
                self.shown(path),
            )
        real = Path(os.path.realpath(path))
        if real.name != path.name and (is_personal(real) or _SECRET_FILE.search(real.name)):
            raise BadInput(
                "a link to a file that may contain secrets. If it has none, run `crewline import TARGET`.",
                self.shown(path),
            )
        return with_lf(read_text(path, self.shown(path)))

    def refusal(self, path: Path) -> str:
        """Why a referenced file is not copied, or "". Only the project's shared prose is, to keep secrets
        out.
        """
        top, real = self.top_of(path), Path(os.path.realpath(path))
        if top is None or "~" in path.parts:
            return "outside the project"
        if not os.path.isfile(real):  # noqa: PTH113 (false for a name that is too long)
            return "no such file"
        if real.suffix.lower() not in _PROSE and real.name != "README":
            return "not prose"
        is_private = _SECRET_FILE.search(real.name) or is_personal(real) or is_ignored(real, top)
        return "personal, secret or ignored by git" if is_private else ""


@dataclass
class References:
    """The references to other files in one role, command or rule."""

    files: SourceFiles
    lost: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    """The files whose text was copied in."""

    def expand_mentions(self, text: str, file: Path, rules: Collection[Path], hops: int = 1) -> str:
        """Copies in each `@path`, as Claude Code does for CLAUDE.md, except `rules`, which are imported
        anyway.

        A mention on a line of its own is replaced by the file's text. For one inside a sentence, the text is
        appended below.
        """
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
            if why := self.files.refusal(target) or ("nested too deeply" if hops > _MAX_HOPS else ""):
                self.lost.append(f"the text of @{typed} ({why})")
                return found[0]
            try:
                inner = self._copy(target)
            except BadInput:
                self.lost.append(f"the text of @{typed} (it can't be read)")
                return found[0]
            inner = self.expand_mentions(inner, target, rules, hops + 1)
            if not is_alone:
                below.append(inner)
            return inner if is_alone else self.files.shown(target)

        expanded = _MENTION.sub(content, text)
        return "\n\n".join([expanded.strip(), *below]).strip()

    def expand_files(self, text: str, folder: Path) -> str:
        """Copies in each `{file:path}`, as in opencode.json."""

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

    def report_mentions(self, text: str, file: Path) -> None:
        """Reports `@path` as lost.

        In a command it means the file as it is at each use, so a copy would not do.
        """
        for found in _MENTION.finditer(text):
            typed = found["path"]
            if typed and ".ai/" not in typed and self._names_file(typed, self.files.start, file.parent):
                self.lost.append(ATTACHED_FILES)

    def report_links(self, text: str, file: Path) -> None:
        """Reports relative links as lost, since the text moves to another folder."""
        targets = (_joined(file.parent, found["path"]) for found in _LINK.finditer(text) if found["path"])
        is_moved = file.parent != self.files.root
        if is_moved and any(self.files.top_of(each) and os.path.lexists(each) for each in targets):
            self.lost.append("relative links (the text has moved, so correct them)")

    def _names_file(self, typed: str, *folders: Path) -> bool:
        """Whether the word after an `@` is a file, and not a person, a package or a decorator."""
        if re.search(r"^(~|\.{1,2})/|^/.*\.|\.(md|txt)$", typed):
            return True
        targets = (_joined(folder, typed) for folder in folders)
        return any(self.files.top_of(each) and os.path.isfile(each) for each in targets)  # noqa: PTH113

    def _copy(self, file: Path) -> str:
        text = without_generated(self.files.text(file)).strip()
        self.parts.append(self.files.shown(file))
        self.report_links(text, file)
        return text


def _joined(folder: Path, typed: str) -> Path:
    return Path(os.path.normpath(folder / typed.replace("\\ ", " ")))
