"""Lists every file of the coding tools under a path, whether or not it can be imported."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from crewline.model.globs import matches
from crewline.sync.importing.places import FOLDER_RULES, TOOLS, Holds, ToolPath, by_suffix, place_of

NO_PLACE = "nothing in .ai/ stands for that"
_ELSEWHERE = "not searched; give the path to `crewline import`"
_PERSONAL = "personal, and .ai/ is shared"
_TOOL_NAME = re.compile(
    r"\.(claude|codex|opencode|gemini|cursor|copilot|kilo|roo(?!t)|cline|codeassistant).*"
    r"|\.(agents|aiexclude|worktreeinclude|mcp\.json)|(AGENTS?|CLAUDE|GEMINI)(\.\w+)?\.(md|MD)"
    r"|(agents|claude|gemini)\.md|gemini-extension\.json"
)
_COPILOT = ("agents", "chatmodes", "prompts", "instructions", "skills", "hooks", "plugin", "plugins")
# Most of what is in these two folders is no coding tool's.
_SHARED = {
    ".github": rf"({'|'.join(_COPILOT)})(/.*)?|.*(copilot|[lm][sc]p\.json).*",
    ".vscode": r"mcp\.json|.*\.toolsets\.jsonc",
}
EDITOR_KEYS = r"github\.copilot|chat\.|mcp\b|roo-cline|kilo-code"
_PLUGIN_PARTS = ("agents", "commands", "skills", "rules", "hooks", "plugins", "output-styles", ".lsp.json")
_NOT_OURS = (".git", ".ai", ".venv", "node_modules", "__pycache__")


@dataclass
class Survey:
    places: list[ToolPath] = field(default_factory=list)
    files: dict[Path, str] = field(default_factory=dict)
    """Each with the reason to give if nothing is made of it."""
    whole: list[Path] = field(default_factory=list)
    """The folders of which `files` lacks nothing."""


def survey(path: Path, root: Path) -> Survey:
    """In a project, only the tools' own places count. Any other folder is searched whole."""
    if not path.is_dir():
        return Survey([place_of(path, path.parent, root) or by_suffix(path)], {path: NO_PLACE})
    bounds = (root.resolve(), path.resolve())
    tops = [path / name for name in TOOLS]
    tops += [each for each in sorted(path.iterdir()) if each not in tops and _is_tools(each, path, root)]
    files = [file for top in tops for file in _walk(top, bounds) if _is_for_agents(file, top)]
    is_project = path == root or (path.name not in TOOLS and any(place_of(f, path, root) for f in files))
    if not is_project:
        tops, files = [path], list(_walk(path, bounds))
    found = Survey(whole=[top for top in tops if top.name not in _SHARED])
    found.whole += [path / ".github" / name for name in _COPILOT] if is_project else []
    skills = {file.parent for file in files if file.name.upper() == "SKILL.MD"}
    for file in files:
        found.files[file] = _reason(file, skills)
        if found.files[file] == NO_PLACE and (place := place_of(file, path, root)):
            found.places.append(_scoped(place, path))
    for each in _nested(path) if is_project else ():
        found.files[each] = _PERSONAL if is_personal(each) else _ELSEWHERE if each.is_dir() else NO_PLACE
        if any((folder / ".ai").is_dir() for folder in each.parents[: len(each.relative_to(path).parts) - 1]):
            found.files[each] = "in a folder that has its own .ai/"
        elif is_ignored(each, path):
            found.files[each] = _PERSONAL
        elif each.name in FOLDER_RULES:
            found.places.append(_scoped(ToolPath(each, Holds.RULE, each.stem.lower(), ""), path))
    if is_project and any(re.search(r"-plugin$|-extension\.json$", top.name) for top in tops):
        found.files |= {path / name: _ELSEWHERE for name in _PLUGIN_PARTS if (path / name).exists()}
    return found


def is_personal(file: Path) -> bool:
    return ".local." in file.name.lower()


def is_ignored(path: Path, top: Path) -> bool:
    """By the .gitignore files from `top` down, since `top` need not be a repository."""
    for folder in path.parents[: len(path.relative_to(top).parts)]:
        if os.path.isfile(listing := folder / ".gitignore"):  # noqa: PTH113 (false where it may not look)
            inner = path.relative_to(folder).as_posix() + ("/" if path.is_dir() else "")
            try:
                if matches(listing.read_text("utf-8-sig", "replace").splitlines(), inner):
                    return True
            except (ValueError, OSError):
                continue
    return False


def _is_tools(entry: Path, start: Path, root: Path) -> bool:
    place = place_of(entry, start, root) if entry.is_file() else None
    is_known = place is not None and place.holds in (Holds.SETTINGS, Holds.MODES)
    return is_known or entry.name == "copilot-instructions.md" or bool(_TOOL_NAME.fullmatch(entry.name))


def _is_for_agents(file: Path, top: Path) -> bool:
    if top.name not in _SHARED:
        return True
    inner = file.relative_to(top).as_posix()
    if (top.name, inner) == (".vscode", "settings.json") and file.is_file() and not file.is_symlink():
        return re.search(f'"({EDITOR_KEYS})', file.read_text("utf-8", "replace")) is not None
    return file.name in FOLDER_RULES or re.fullmatch(_SHARED[top.name], inner) is not None


def _reason(file: Path, skills: set[Path]) -> str:
    if file.is_dir():
        return _ELSEWHERE
    if file.name.upper() != "SKILL.MD" and skills.intersection(file.parents):
        return "a skill's other files stay where they are"
    return _PERSONAL if is_personal(file) else NO_PLACE


def _scoped(place: ToolPath, start: Path) -> ToolPath:
    """An AGENTS.md in a folder holds for that folder alone."""
    folder = place.path.parent.relative_to(start)
    if place.holds is not Holds.RULE or place.tool or place.path.name not in FOLDER_RULES or not folder.parts:
        return place
    return replace(place, name="-".join([*folder.parts, place.name]), scope=folder.as_posix())


def _walk(path: Path, bounds: tuple[Path, ...], above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """The files, and the folders that it does not enter."""
    if not os.path.isdir(path):  # noqa: PTH112 (false where it may not look)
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
    """The tools' files and folders below a project's top, outside what git ignores and other repositories."""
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
