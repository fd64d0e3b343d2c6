"""A workspace's own throwaway git directory. It borrows the user's objects, and has no remote.

A git worktree would not do, since worktrees share refs, the stash, settings and hooks with the checkout.
"""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from crewline.git.repository import Repository
from crewline.workspace.files import Content, make_exact

_CONFIG = """\
[core]
repositoryformatversion = 1
[extensions]
objectformat = {format}
[user]
name = crewline agent
email = crewline@localhost
[commit]
gpgsign = false
[gc]
auto = 0
[maintenance]
auto = false
"""


def make_git_dir(
    repo: Repository, work: Path, commit: str, index: Path, excludes: str, refs: Mapping[str, str]
) -> None:
    """Write the git directory as plain files, which is enough for git and starts no process."""
    branch = "crewline-work" if any(f"{ref}/".startswith("refs/heads/work/") for ref in refs) else "work"
    files: dict[str, Content] = {
        "HEAD": _line(f"ref: refs/heads/{branch}"),
        "config": _line(_CONFIG.format(format="sha1" if len(commit) == 40 else "sha256")),
        "refs": {"heads": {branch: _line(commit)}},
        "objects": {"info": {"alternates": _line((repo.common_dir / "objects").as_posix())}},
        "info": {"exclude": _line(excludes)},
    }
    if refs:  # gates compare with a branch, and builds take their version from `git describe`
        files["packed-refs"] = _line("\n".join(f"{id_} {ref}" for ref, id_ in sorted(refs.items())))
    if (shallow := repo.common_dir / "shallow").exists():
        files["shallow"] = shallow.read_bytes()
    make_exact(work / ".git", files)
    # The copy keeps the index's time, from which git tells which files it must read again.
    shutil.copy2(index, work / ".git" / "index")


def _line(text: str) -> bytes:
    return os.fsencode(f"{text}\n")


def make_global_config(repo: Repository, work: Path, file: Path) -> None:
    """Write the job's global git config. It includes the user's, and receives any `git config --global`."""
    if chosen := os.environ.get("GIT_CONFIG_GLOBAL"):
        user_files = [Path(chosen)]
    else:
        user_files = [config_home() / "git" / "config", Path.home() / ".gitconfig"]
    lines = [f"[include]\npath = {_quoted(path)}\n" for path in user_files if path.is_file()]
    # Otherwise an agent's git would run the user's hooks, and install its own among them.
    # It is set only where needed, since `pre-commit install` refuses to work with core.hooksPath.
    if "core.hookspath" in repo.config:
        lines.append(f"[core]\nhooksPath = {_quoted(work / '.git' / 'hooks')}\n")
    make_exact(file.parent, {file.name: os.fsencode("".join(lines))})


def _quoted(path: Path) -> str:
    return '"' + path.absolute().as_posix().replace("\\", "\\\\").replace('"', '\\"') + '"'


def config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
