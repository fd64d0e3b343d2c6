""".ai/synced.json: the tools that were synced, and the entries that `sync` wrote in shared settings files.

To stop syncing a tool, a user deletes its files and its name here.
"""

import json

from pydantic import BaseModel, ValidationError

from crewline.model.errors import BadInput
from crewline.sync.marks import WORDS

PATH = ".ai/synced.json"


class Manifest(BaseModel):
    tools: list[str] = []
    entries: dict[str, dict[str, str]] = {}
    """The digest of each entry that we wrote in a shared file, by path and then by name."""

    @classmethod
    def parse(cls, text: str | None) -> "Manifest":
        try:
            return cls.model_validate_json(text or "{}")
        except ValidationError as error:
            raise BadInput(f"{error.errors()[0]['msg']}. Restore it from git, or delete it.", PATH) from None

    def text(self) -> str:
        entries = {path: names for path, names in self.entries.items() if names}
        document = {"about": f"{WORDS}; commit it", "tools": self.tools, "entries": entries}
        return json.dumps(document, indent=2, sort_keys=True) + "\n"
