"""Tells from its path what a coding tool's file contains."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path


class Content(Enum):
    ROLE = auto()
    PERHAPS_ROLE = auto()
    """Its path gives no hint, so its front matter decides."""
    MODES = auto()
    MODE_RULE = auto()
    """Further instructions for one mode, as in `.roo/rules-<slug>/`."""
    COMMAND = auto()
    SKILL = auto()
    RULE = auto()
    SETTINGS = auto()


@dataclass(frozen=True)
class ToolPath:
    """A file of a coding tool, and what its path says about it."""

    path: Path
    content: Content
    name: str
    """The name of the role, command or rule, according to its path."""
    tool: str
    """The tool's folder, if it is in one."""
    scope: str = ""
    """For a rule such as `web/AGENTS.md`, the folder that it applies to."""


# Of two items with one name the first is kept, so the tools with the richest role files come first.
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
    **dict.fromkeys(("agents", "agent", "subagents", "chatmodes"), Content.ROLE),
    **dict.fromkeys(("commands", "command", "prompts"), Content.COMMAND),
    **dict.fromkeys(("rules", "instructions"), Content.RULE),
    "skills": Content.SKILL,
}
_OWN_FOLDERS = {
    (".kilocode", "workflows"): Content.COMMAND,
    **dict.fromkeys(((".opencode", "mode"), (".opencode", "modes")), Content.ROLE),
}
_SUFFIXES = {
    **dict.fromkeys((".agent.md", ".chatmode.md"), Content.ROLE),
    ".prompt.md": Content.COMMAND,
    **dict.fromkeys((".instructions.md", ".mdc"), Content.RULE),
}


def by_suffix(file: Path) -> ToolPath:
    """Guesses the content of a file that the user named, but whose path follows no tool's convention."""
    is_page = file.suffix.lower() in (".md", ".toml") and file.name != "config.toml"
    return ToolPath(file, Content.ROLE if is_page else Content.SETTINGS, file.stem, "")


def place_of(file: Path, start: Path, root: Path) -> ToolPath | None:
    """What a file contains, or None if it can't be imported. `start` is the folder that the user named."""
    # `start` may be inside a tool's folder, such as ~/.claude/agents. Folders above the project's root don't
    # count.
    above = start.relative_to(root).parts if start.is_relative_to(root) else start.parts[-3:]
    folders = [*above, *file.parent.relative_to(start).parts]
    tool = next((part for part in reversed(folders) if part in TOOLS), "")
    if tool:
        folders = folders[len(folders) - folders[::-1].index(tool) :]
    suffix = next((each for each in _SUFFIXES if file.name.lower().endswith(each)), file.suffix)
    stem = file.name[: len(file.name) - len(suffix)]
    at = _content_folder(folders, tool)
    folder, inner = (folders[at], folders[at + 1 :]) if at is not None else ("", [])
    content = _OWN_FOLDERS.get((tool, folder)) or _FOLDERS.get(folder)

    if file.name.upper() == "SKILL.MD":
        return ToolPath(file, Content.SKILL, file.parent.name, tool)
    if content is Content.SKILL or stem.lower() == "readme" or (tool == ".gemini" and stem.startswith("_")):
        return None
    if tool and folder.startswith("rules-"):
        return ToolPath(file, Content.MODE_RULE, folder.removeprefix("rules-"), tool)
    if re.match(r"\.(roo|kilocode|codeassistant)rules-", file.name):
        return ToolPath(file, Content.MODE_RULE, file.name.partition("-")[2], tool)
    if re.search(r"(roo|kilocode|codeassistant)modes$", file.name) or file.name in _MODES:
        return ToolPath(file, Content.MODES, stem, tool)
    if not (tool and folders):
        if file.name in _RULES and not content:
            return ToolPath(file, Content.RULE, stem.lstrip(".").lower(), tool)
        if file.name in _SETTINGS or file.name == _OWN_SETTINGS.get(tool):
            return ToolPath(file, Content.SETTINGS, stem, tool)
    if tool and not content:
        return None
    content = _SUFFIXES.get(suffix) or content or Content.PERHAPS_ROLE
    if file.suffix.lower() not in ((".md", ".mdc", ".txt") if content is Content.RULE else (".md", ".toml")):
        return None
    tool = tool or (".github" if suffix in _SUFFIXES else "")
    name = "-".join([*inner, stem]) if content in (Content.COMMAND, Content.RULE) else stem
    return ToolPath(file, content, name, tool)


def _content_folder(folders: list[str], tool: str) -> int | None:
    """The index of the folder, such as `agents`, whose name says what is below it."""
    if tool:
        return 0 if folders else None
    if "skills" in folders:
        return folders.index("skills")
    return next((at for at in reversed(range(len(folders))) if folders[at] in _FOLDERS), None)
