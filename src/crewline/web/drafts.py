"""Stores text that was typed on the board and not sent.

A browser's own storage won't do: it is tied to the port, which changes each time the board starts.
"""

import json
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from pydantic import BaseModel, TypeAdapter, ValidationError

from crewline.model.base import digest
from crewline.model.errors import BadInput


class FieldDraft(BaseModel):
    text: str
    page: str
    label: str
    """The field's label. Empty for a checkbox or a menu, which is not worth showing without its form."""


_CHANGES = TypeAdapter(dict[str, FieldDraft | None])


class Drafts:
    """Keeps a file for each field, so that two tabs or two boards never overwrite each other's drafts."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def as_json(self) -> str:
        found: dict[str, FieldDraft | None] = {}
        for file in self._folder.glob("*.json"):
            try:
                found |= _CHANGES.validate_json(file.read_bytes())
            except (FileNotFoundError, ValidationError):
                continue  # just sent, or cut short by a power failure
        return _CHANGES.dump_json(found).decode()

    def change(self, changes: str) -> None:
        """Store drafts. `changes` is JSON that maps each field to its draft, or to null to forget it."""
        try:
            drafts = _CHANGES.validate_json(changes)
        except ValidationError:
            raise BadInput("the drafts can't be read. Reload the page.") from None
        self._folder.mkdir(parents=True, exist_ok=True)
        for field, draft in drafts.items():
            file = self._file(field)
            if draft is None:
                file.unlink(missing_ok=True)
                continue
            with NamedTemporaryFile("w", encoding="utf-8", dir=self._folder, delete=False) as new:
                json.dump({field: draft.model_dump()}, new)
            Path(new.name).replace(file)

    def forget(self, sent: str) -> None:
        """Forget the drafts that a form has sent, given as JSON. One that was edited since then stays."""
        with suppress(ValidationError):  # the form has had its effect, so nothing may refuse it now
            for field, draft in _CHANGES.validate_json(sent).items():
                with suppress(OSError):
                    if _CHANGES.validate_json(self._file(field).read_bytes()) == {field: draft}:
                        self._file(field).unlink()

    def _file(self, field: str) -> Path:
        return self._folder / f"{digest(field, length=32)}.json"
