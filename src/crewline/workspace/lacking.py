"""Guesses why a gate that passes in the user's checkout is red in a clean workspace."""

import posixpath
import re
from fnmatch import fnmatch

from crewline.git.repository import Repository
from crewline.model.jobs import GateRun
from crewline.model.packages import from_top
from crewline.model.settings import Gate, Settings
from crewline.model.text import typed

_NOT_FOUND = 127
_NO_PROGRAM = re.compile(r"(\S+): (?:command )?not found")
_CACHES = re.compile(r"cache|\.log$|^\.coverage$|^\.DS_Store$|\.egg-info$")


def lacking(repo: Repository, base: str, settings: Settings, gate: Gate, ran: GateRun) -> list[str]:
    """What a red gate may be missing: a program, or ignored files that its command or its output mentions."""
    command = typed(gate.run)
    named = (from_top(gate.dir, word) for word in re.findall(r"[\w./-]+\.\w+", command)[:5])
    scripts = (repo.read(base, path) for path in named)
    mentions = "\n".join([command, ran.tail, *(each.decode(errors="replace") for each in scripts if each)])
    mentions = re.sub(r"Cannot find (module|package) '(?![./])", "node_modules ", mentions)
    programs = (_NO_PROGRAM.findall(ran.tail) or command.split())[:1] if ran.exit_code == _NOT_FOUND else []
    found = [f"the program {name}" for name in programs if "/" not in name]
    for path in repo.ignored():
        name = path.rstrip("/")
        if _CACHES.search(name) or any(fnmatch(name, glob.rstrip("/")) for glob in settings.carry):
            continue
        if path.endswith("/") and settings.setup:  # `setup` may well have made its own
            continue
        if any(_is_mentioned(each, path.endswith("/"), mentions) for each in _spellings(name, gate.dir)):
            found.append(name)
    return found


def _spellings(name: str, folder: str | None) -> set[str]:
    """The path as seen from the gate's folder. Node also finds a `node_modules` in the folders above."""
    if not folder:
        return {name}
    seen = posixpath.relpath(f"/{name}", f"/{folder}")
    return {seen, "node_modules"} if seen.lstrip("./") == "node_modules" else {seen}


def _is_mentioned(name: str, is_folder: bool, mentions: str) -> bool:
    # A plain word, such as "build", counts only where it is used as a folder.
    spelled = re.escape(f"{name}/" if is_folder and not re.search(r"[._/]", name) else name)
    return bool(re.search(rf"(?<![\w/.])(\./)?{spelled}((?<=/)|(?!\w))", mentions))
