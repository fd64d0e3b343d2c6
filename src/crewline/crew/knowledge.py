"""The project's glossary, decision records and memory, cut to fit into a prompt."""

import re
from collections.abc import Collection

from crewline.git.repository import Repository
from crewline.model.filetext import with_lf
from crewline.model.role import Knowledge
from crewline.model.text import headline

LIMIT = 8000
"""The most characters for each of the three."""
_MAX_FILES = 200
_GLOSSARY, _MAP, _DECISIONS = "CONTEXT.md", "CONTEXT-MAP.md", "docs/adr"


def knowledge(repo: Repository, base: str, memory: str, wanted: Collection[Knowledge]) -> dict[str, str]:
    """The wanted texts, by their heading in the prompt.

    They are read from the base commit, so that a task can't rewrite what its reviewer is told.
    """
    if not wanted:
        return {}
    paths = [entry.path for entry in repo.entries(base, _GLOSSARY, _MAP, _DECISIONS)]

    def read(path: str) -> str:
        return with_lf((repo.read(base, path) or b"").decode("utf-8-sig", errors="replace")).strip()

    found = {}
    if Knowledge.GLOSSARY in wanted:
        files = [path for path in (_MAP, _GLOSSARY) if path in paths]
        if _MAP in files:
            files += [path.removeprefix("./") for path in re.findall(r"[\w./-]+/CONTEXT\.md", read(_MAP))]
        found["Glossary"] = _fitted({path: read(path) for path in files[:_MAX_FILES]})
    if Knowledge.DECISIONS in wanted:
        newest = sorted(
            (path for path in paths if path.startswith(_DECISIONS) and path.endswith(".md")), reverse=True
        )
        found["Decisions"] = _fitted({path: read(path) for path in newest[:_MAX_FILES]})
    if Knowledge.MEMORY in wanted:
        found["Lessons from earlier runs"] = _fitted({".ai/memory.md": memory})
    return {heading: text for heading, text in found.items() if text}


def _fitted(files: dict[str, str]) -> str:
    """The files' texts, within `LIMIT`. A file that doesn't fit is named, so that the agent can read it."""
    texts = {path: text for path, text in files.items() if text}
    pointers = {path: f"{path} (read the rest there): {headline(text, 80)}" for path, text in texts.items()}
    room_for_pointers = min(sum(len(each) + 2 for each in pointers.values()), LIMIT // 2)
    room = LIMIT - room_for_pointers
    parts: list[str] = []
    for path, text in texts.items():
        part = f"{path}:\n{text}"
        if len(part) > room:
            part = pointers[path] if parts else f"{part[:room]}\n{pointers[path]}"
        parts.append(part)
        room -= len(part) + 2
    return "\n\n".join(parts)[:LIMIT]
