"""Lists every file of the coding tools under a path, whether or not it can be imported."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from crewline.model.globs import matches
from crewline.sync.importing.places import FOLDER_RULES, TOOLS, Content, ToolPath, by_suffix, place_of

_NO_EQUIVALENT = "crewline has no equivalent"
_NOT_SEARCHED = "not searched. To import it, run `crewline import PATH`"
_PERSONAL = "personal or ignored by git, and .ai/ is shared with your team"
_TOOL_NAME = re.compile(
    r"\.(claude|codex|opencode|gemini|cursor|copilot|kilo|roo(?!t)|cline|codeassistant).*"
    r"|\.(agents|aiexclude|worktreeinclude|mcp\.json)|(AGENTS?|CLAUDE|GEMINI)(\.\w+)?\.(md|MD)"
    r"|(agents|claude|gemini)\.md|gemini-extension\.json"
)
"""The name of a file or folder that belongs to a coding tool."""
_COPILOT = ("agents", "chatmodes", "prompts", "instructions", "skills", "hooks", "plugin", "plugins")
# Most files in these two folders are not a coding tool's, so only those that match are listed.
_SHARED = {
    ".github": rf"({'|'.join(_COPILOT)})(/.*)?|.*(copilot|[lm][sc]p\.json).*",
    ".vscode": r"mcp\.json|.*\.toolsets\.jsonc",
}
EDITOR_KEYS = r"github\.copilot|chat\.|mcp\b|roo-cline|kilo-code"
"""The keys in VS Code's settings that belong to a coding tool."""
_PLUGIN_PARTS = ("agents", "commands", "skills", "rules", "hooks", "plugins", "output-styles", ".lsp.json")
_NOT_OURS = (".git", ".ai", ".venv", "node_modules", "__pycache__")


@dataclass
class Survey:
    places: list[ToolPath] = field(default_factory=list)
    """The files that can be imported."""
    files: dict[Path, str] = field(default_factory=dict)
    """Every file, with the reason to report if nothing is imported from it."""
    whole: list[Path] = field(default_factory=list)
    """The folders whose files are all in `files`."""


def survey(path: Path, root: Path) -> Survey:
    """Lists the files under `path`. In a project only the tools' own places count, elsewhere every file.

    In a project's subfolder, an AGENTS.md, CLAUDE.md or GEMINI.md becomes a rule for that folder, unless git
    ignores it or the folder has its own `.ai/`.
    """
    if not path.is_dir():
        return Survey([place_of(path, path.parent, root) or by_suffix(path)], {path: _NO_EQUIVALENT})
    bounds = (root.resolve(), path.resolve())
    tops = [path / name for name in TOOLS]
    tops += [
        each for each in sorted(path.iterdir()) if each not in tops and _belongs_to_tool(each, path, root)
    ]
    files = [file for top in tops for file in _walk(top, bounds) if _is_for_agents(file, top)]
    is_project = path == root or (path.name not in TOOLS and any(place_of(f, path, root) for f in files))
    if not is_project:
        tops, files = [path], list(_walk(path, bounds))
    found = Survey(whole=[top for top in tops if top.name not in _SHARED])
    found.whole += [path / ".github" / name for name in _COPILOT] if is_project else []
    skills = {file.parent for file in files if file.name.upper() == "SKILL.MD"}
    for file in files:
        found.files[file] = _reason(file, skills)
        if found.files[file] == _NO_EQUIVALENT and (place := place_of(file, path, root)):
            found.places.append(_scoped(place, path))
    for each in _nested(path) if is_project else ():
        reason = _reason_to_skip_nested(each, path)
        found.files[each] = reason or _reason(each, set())
        if not reason and each.name in FOLDER_RULES:
            found.places.append(_scoped(ToolPath(each, Content.RULE, each.stem.lower(), ""), path))
    if is_project and any(re.search(r"-plugin$|-extension\.json$", top.name) for top in tops):
        found.files |= {path / name: _NOT_SEARCHED for name in _PLUGIN_PARTS if (path / name).exists()}
    return found


def _reason_to_skip_nested(entry: Path, top: Path) -> str:
    folders_below_top = entry.parents[: len(entry.relative_to(top).parts) - 1]
    if any((folder / ".ai").is_dir() for folder in folders_below_top):
        return "in a folder that has its own .ai/"
    return _PERSONAL if is_ignored(entry, top) or is_personal(entry) else ""


def is_personal(file: Path) -> bool:
    return ".local." in file.name.lower()


def is_ignored(path: Path, top: Path) -> bool:
    """Whether a .gitignore from `top` down ignores the path. git is not asked: `top` may be no repository."""
    for folder in path.parents[: len(path.relative_to(top).parts)]:
        if os.path.isfile(listing := folder / ".gitignore"):  # noqa: PTH113 (pathlib raises without permission)
            inner = path.relative_to(folder).as_posix() + ("/" if path.is_dir() else "")
            try:
                if matches(listing.read_text("utf-8-sig", "replace").splitlines(), inner):
                    return True
            except (ValueError, OSError):
                continue
    return False


def _belongs_to_tool(entry: Path, start: Path, root: Path) -> bool:
    """Whether an entry at the top of `start` belongs to a coding tool."""
    place = place_of(entry, start, root) if entry.is_file() else None
    is_known = place is not None and place.content in (Content.SETTINGS, Content.MODES)
    return is_known or entry.name == "copilot-instructions.md" or bool(_TOOL_NAME.fullmatch(entry.name))


def _is_for_agents(file: Path, top: Path) -> bool:
    if top.name not in _SHARED:
        return True
    inner = file.relative_to(top).as_posix()
    if (top.name, inner) == (".vscode", "settings.json") and file.is_file() and not file.is_symlink():
        return re.search(f'"({EDITOR_KEYS})', file.read_text("utf-8", "replace")) is not None
    return file.name in FOLDER_RULES or re.fullmatch(_SHARED[top.name], inner) is not None


def _reason(file: Path, skills: set[Path]) -> str:
    """The reason to report if nothing is imported from this file. `skills` are the folders of skills."""
    if file.is_dir():
        return _NOT_SEARCHED
    if file.name.upper() != "SKILL.MD" and skills.intersection(file.parents):
        return "only a skill's SKILL.md is imported, and its other files stay where they are"
    return _PERSONAL if is_personal(file) else _NO_EQUIVALENT


def _scoped(place: ToolPath, start: Path) -> ToolPath:
    """Limits a rule such as `web/AGENTS.md` to its own folder."""
    folder = place.path.parent.relative_to(start)
    if (
        place.content is not Content.RULE
        or place.tool
        or place.path.name not in FOLDER_RULES
        or not folder.parts
    ):
        return place
    return replace(place, name="-".join([*folder.parts, place.name]), scope=folder.as_posix())


def _walk(path: Path, bounds: tuple[Path, ...], above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yields the files under a path, and each folder that is not entered.

    A folder is not entered if it is outside `bounds`, is not the project's own, is unreadable, or is a link
    back to one of the folders `above`.
    """
    if not os.path.isdir(path):  # noqa: PTH112 (pathlib raises without permission)
        yield from [path] if os.path.lexists(path) else []
        return
    real = path.resolve()
    is_foreign = path.name in _NOT_OURS or (path.name == "worktrees" and path.parent.name in TOOLS)
    if not any(map(real.is_relative_to, bounds)):
        yield path / "SKILL.md" if (path / "SKILL.md").is_file() else path
    elif (above and is_foreign) or any(each.is_relative_to(real) for each in above):
        yield from [] if path.name in (".git", ".ai") else [path]
    elif not os.access(path, os.R_OK | os.X_OK):
        yield path
    else:
        for each in sorted(path.iterdir(), key=lambda each: (each.is_dir(), each.name)):
            yield from _walk(each, bounds, (*above, real))


def _nested(top: Path) -> Iterator[Path]:
    """The tools' files and folders in a project's subfolders, except ignored ones and other repositories."""
    for here, folders, files in os.walk(top):
        folder = Path(here)
        if folder != top:
            names = sorted(name for name in (*files, *folders) if _TOOL_NAME.fullmatch(name))
            yield from (folder / name for name in names)
        folders[:] = [
            name
            for name in sorted(folders)
            if not name.startswith(".") and name not in _NOT_OURS
            if not os.path.lexists(folder / name / ".git") and not is_ignored(folder / name, top)
        ]
