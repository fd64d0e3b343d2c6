"""Which files under a path belong to a coding tool, and what each holds."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path


class Holds(Enum):
    ROLE = auto()
    PERHAPS_ROLE = auto()
    """Nothing in its path tells, so its keys must."""
    MODES = auto()
    MODE_RULE = auto()
    COMMAND = auto()
    SKILL = auto()
    RULE = auto()
    SETTINGS = auto()


@dataclass(frozen=True)
class ToolPath:
    path: Path
    holds: Holds
    name: str
    """What its path calls it."""
    tool: str
    """The tool's folder, if it is in one."""


# The first of two namesakes is kept, so those that say most about a role come first.
_TOOLS = (
    *(".claude", ".opencode", ".kilo", ".gemini", ".github", ".codex", ".cursor"),
    *(".agents", ".roo", ".kilocode", ".codeassistant", ".vscode"),
)
_RULES = (
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md"),
    *(".cursorrules", ".roorules", ".kilocoderules", ".codeassistantrules"),
)
_MODES = (".roomodes", ".kilocodemodes", ".codeassistantmodes", "custom_modes.yaml")
_SETTINGS = (".mcp.json", "mcp.json", "opencode.json", "opencode.jsonc", "kilo.json", "kilo.jsonc")
_OWN_SETTINGS = {".codex": "config.toml", ".gemini": "settings.json"}
_FOLDERS = {
    **dict.fromkeys(("agents", "agent", "subagents", "chatmodes"), Holds.ROLE),
    **dict.fromkeys(("commands", "command", "prompts"), Holds.COMMAND),
    **dict.fromkeys(("rules", "instructions"), Holds.RULE),
    "skills": Holds.SKILL,
}
_SUFFIXES = {
    **dict.fromkeys((".agent.md", ".chatmode.md"), Holds.ROLE),
    ".prompt.md": Holds.COMMAND,
    **dict.fromkeys((".instructions.md", ".mdc"), Holds.RULE),
}
_NEVER = (".git", ".ai", ".venv", "node_modules", "worktrees")


def find(path: Path, root: Path) -> list[ToolPath]:
    """In a project, only the tools' own places count. Any other folder is searched whole."""
    if not path.is_dir():
        return [_place(path, path.parent, root) or _by_suffix(path)]
    files = [file for tool in _TOOLS for file in _walk(path / tool)]
    files += [path / name for name in (*_MODES, *_RULES, *_SETTINGS) if (path / name).is_file()]
    is_project = path == root or (path.name not in _TOOLS and any(_place(f, path, root) for f in files))
    return [place for file in (files if is_project else _walk(path)) if (place := _place(file, path, root))]


def _walk(folder: Path) -> Iterator[Path]:
    for here, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in _NEVER)
        yield from (Path(here, name) for name in sorted(files))
        for name in folders:  # skills are often linked into each tool's folder
            if Path(here, name).is_symlink() and (skill := Path(here, name, "SKILL.md")).is_file():
                yield skill


def _by_suffix(file: Path) -> ToolPath:
    """For a file that was named, and so is wanted, under a name that no tool gives it."""
    is_page = file.suffix.lower() in (".md", ".toml") and file.name != "config.toml"
    return ToolPath(file, Holds.ROLE if is_page else Holds.SETTINGS, file.stem, "")


def _place(file: Path, start: Path, root: Path) -> ToolPath | None:
    # The path that was given may lie inside a tool's folder, but a project inside one is just a project.
    above = start.relative_to(root).parts if start.is_relative_to(root) else start.parts[-3:]
    folders = [*above, *file.parent.relative_to(start).parts]
    tool = next((part for part in reversed(folders) if part in _TOOLS), "")
    if tool:
        folders = folders[len(folders) - folders[::-1].index(tool) :]
    suffix = next((each for each in _SUFFIXES if file.name.endswith(each)), file.suffix)
    stem = file.name.removesuffix(suffix)
    at = _deciding(folders, tool)
    folder, inner = (folders[at], folders[at + 1 :]) if at is not None else ("", [])
    holds = Holds.COMMAND if (tool, folder) == (".kilocode", "workflows") else _FOLDERS.get(folder)

    if file.name == "SKILL.md":
        return ToolPath(file, Holds.SKILL, file.parent.name, tool)
    if holds is Holds.SKILL or stem.lower() == "readme" or (tool == ".gemini" and stem.startswith("_")):
        return None
    if tool and folder.startswith("rules-"):
        return ToolPath(file, Holds.MODE_RULE, folder.removeprefix("rules-"), tool)
    if re.search(r"(roo|kilocode|codeassistant)modes$", file.name) or file.name in _MODES:
        return ToolPath(file, Holds.MODES, stem, tool)
    if not (tool and folders):
        if file.name in _RULES and not holds:
            return ToolPath(file, Holds.RULE, stem.lstrip(".").lower(), tool)
        if file.name in _SETTINGS or file.name == _OWN_SETTINGS.get(tool):
            return ToolPath(file, Holds.SETTINGS, stem, tool)
    if tool and not holds:
        return None
    holds = _SUFFIXES.get(suffix) or holds or Holds.PERHAPS_ROLE
    if file.suffix.lower() not in ((".md", ".mdc", ".txt") if holds is Holds.RULE else (".md", ".toml")):
        return None
    tool = tool or (".github" if suffix in _SUFFIXES else "")
    return ToolPath(
        file, holds, "-".join([*inner, stem]) if holds in (Holds.COMMAND, Holds.RULE) else stem, tool
    )


def _deciding(folders: list[str], tool: str) -> int | None:
    """The folder whose name says what lies under it."""
    if tool:
        return 0 if folders else None
    if "skills" in folders:
        return folders.index("skills")
    return next((at for at in reversed(range(len(folders))) if folders[at] in _FOLDERS), None)
