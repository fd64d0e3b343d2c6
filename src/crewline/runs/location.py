"""Finds a repository's database. Every command asks, so settings are parsed only if they mention one."""

import os
import re

from crewline.crew.layers import folders
from crewline.git.repository import Repository
from crewline.model.errors import BadInput
from crewline.model.settings import DATABASE_SCHEMES
from crewline.workspace.files import write_whole

_VARIABLE = "CREWLINE_DATABASE_URL"


def database_url(repo: Repository) -> str | None:
    """The URL of the shared database. None means SQLite, which an empty variable also chooses."""
    if _VARIABLE in os.environ:
        url = os.environ[_VARIABLE].strip()
        if url and not url.startswith(DATABASE_SCHEMES):
            raise BadInput(f"{_VARIABLE} must start with postgresql://.")
        return url or None
    for folder in reversed(folders(repo.root)):
        source = folder.settings()
        if source and re.search(r"""(?i)\bdatabase["']?\s*:""", source.text()):
            from crewline.crew.settings import read_settings

            settings = read_settings(source).settings
            if "database" in settings.model_fields_set:
                return settings.database or None
    return None


def schema_of(repo: Repository) -> str:
    """The repository's schema in PostgreSQL. It is named after the first commit, which all clones share."""
    note = repo.records / "schema"
    if note.exists() and re.fullmatch(r"crewline_[0-9a-f]+", known := note.read_text()):
        return known
    if repo.is_folder or (repo.common_dir / "shallow").exists():
        raise BadInput(
            "a shared database needs a git repository with its whole history (git fetch --unshallow). "
            f"To keep the journal on this machine, set {_VARIABLE} to an empty string."
        )
    first = repo.git.text("rev-list", "--first-parent", "--max-parents=0", repo.resolve("HEAD"))
    repo.records.mkdir(parents=True, exist_ok=True)
    write_whole(note, name := f"crewline_{first[:16]}")
    return name
