"""The repository's notes for agents, which a CLI stops reading once its project settings are turned off."""

from pathlib import Path

_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")
_MAX_BYTES = 200_000


def gather_instructions(workspace: Path, out: Path) -> Path | None:
    """Copies them into one file in `out`, if there are any."""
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
