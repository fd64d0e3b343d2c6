"""What a coding tool's file holds, by its path."""

import re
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
    scope: str = ""
    """The one folder that a rule holds for."""


# The first of two namesakes is kept, so those that say most about a role come first.
TOOLS = (
    *(".claude", ".opencode", ".kilo", ".gemini", ".github", ".codex", ".cursor"),
    *(".agents", ".roo", ".kilocode", ".codeassistant", ".vscode"),
)
FOLDER_RULES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_RULES = (
    *(*FOLDER_RULES, "copilot-instructions.md"),
    *(".cursorrules", ".roorules", ".kilocoderules", ".codeassistantrules"),
)
_MODES = (".roomodes", ".kilocodemodes", ".codeassistantmodes", "custom_modes.yaml")
_SETTINGS = (".mcp.json", "mcp.json", "opencode.json", "opencode.jsonc", "kilo.json", "kilo.jsonc")
_OWN_SETTINGS = {".codex": "config.toml", **dict.fromkeys((".gemini", ".claude", ".vscode"), "settings.json")}
_FOLDERS = {
    **dict.fromkeys(("agents", "agent", "subagents", "chatmodes"), Holds.ROLE),
    **dict.fromkeys(("commands", "command", "prompts"), Holds.COMMAND),
    **dict.fromkeys(("rules", "instructions"), Holds.RULE),
    "skills": Holds.SKILL,
}
_OWN_FOLDERS = {
    (".kilocode", "workflows"): Holds.COMMAND,
    **dict.fromkeys(((".opencode", "mode"), (".opencode", "modes")), Holds.ROLE),
}
_SUFFIXES = {
    **dict.fromkeys((".agent.md", ".chatmode.md"), Holds.ROLE),
    ".prompt.md": Holds.COMMAND,
    **dict.fromkeys((".instructions.md", ".mdc"), Holds.RULE),
}


def by_suffix(file: Path) -> ToolPath:
    """For a file that was named, and so is wanted, under a name that no tool gives it."""
    is_page = file.suffix.lower() in (".md", ".toml") and file.name != "config.toml"
    return ToolPath(file, Holds.ROLE if is_page else Holds.SETTINGS, file.stem, "")


def place_of(file: Path, start: Path, root: Path) -> ToolPath | None:
    # The path that was given may lie inside a tool's folder, but a project inside one is just a project.
    above = start.relative_to(root).parts if start.is_relative_to(root) else start.parts[-3:]
    folders = [*above, *file.parent.relative_to(start).parts]
    tool = next((part for part in reversed(folders) if part in TOOLS), "")
    if tool:
        folders = folders[len(folders) - folders[::-1].index(tool) :]
    suffix = next((each for each in _SUFFIXES if file.name.lower().endswith(each)), file.suffix)
    stem = file.name[: len(file.name) - len(suffix)]
    at = _deciding(folders, tool)
    folder, inner = (folders[at], folders[at + 1 :]) if at is not None else ("", [])
    holds = _OWN_FOLDERS.get((tool, folder)) or _FOLDERS.get(folder)

    if file.name.upper() == "SKILL.MD":
        return ToolPath(file, Holds.SKILL, file.parent.name, tool)
    if holds is Holds.SKILL or stem.lower() == "readme" or (tool == ".gemini" and stem.startswith("_")):
        return None
    if tool and folder.startswith("rules-"):
        return ToolPath(file, Holds.MODE_RULE, folder.removeprefix("rules-"), tool)
    if re.match(r"\.(roo|kilocode|codeassistant)rules-", file.name):
        return ToolPath(file, Holds.MODE_RULE, file.name.partition("-")[2], tool)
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
