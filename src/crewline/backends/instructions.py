"""Collects the repository's CLAUDE.md and AGENTS.md.

crewline turns off a CLI's project settings, and the CLI then stops reading these files by itself.
"""

from pathlib import Path

_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")
_MAX_BYTES = 200_000


def gather_instructions(workspace: Path, out: Path) -> Path | None:
    """Join the files into one in `out`. None if there are none. `@path` in them is not expanded."""
    root = workspace.resolve()
    texts = []
    for name in _FILES:
        path = root / name
        # A link must not send a file from outside the repository to the model.
        if path.is_file() and path.resolve().is_relative_to(root):
            with path.open("rb") as file:
                texts.append(file.read(_MAX_BYTES).decode(errors="replace").strip())
    if not any(texts):
        return None
    gathered = out / "instructions.md"
    gathered.write_text("\n\n".join(dict.fromkeys(texts)), encoding="utf-8")
    return gathered
