"""Stages a workspace's files in crewline's own index, leaving out those that are not part of the work."""

import hashlib
import os
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path, PurePosixPath

from crewline.git.command import Git, nul_separated
from crewline.git.commits import set_index_entries
from crewline.git.objects import GITLINK
from crewline.git.repository import Repository, TreeChange
from crewline.workspace import leftovers
from crewline.workspace.files import remove


def stage(
    repo: Repository,
    git: Git,
    start: str,
    from_setup: Collection[str],
    excluded: Collection[str],
    tidy: bool = True,
) -> str:
    """Stage the work, and give its tree.

    New files under `from_setup` don't count, nor does any change under `excluded`. Paths are filtered here
    and not by ignore patterns, since a .gitignore could override those.

    A repository that an agent made inside lands as plain files. Without `tidy`, no file of the workspace is
    changed, so such a repository is left out.
    """
    if touched := _files_to_stage(git, {*from_setup, *excluded}, tidy):
        git.run("update-index", "--add", "--replace", "-z", "--stdin", stdin=nul_separated(touched))
    tree = git.text("write-tree")
    undone = [
        each for each in repo.changes(start, tree) if within(each.path, excluded) or _is_noise(git, each)
    ]
    if not undone:
        return tree
    set_index_entries(git, {each.path: each.old for each in undone}, id_length=len(tree))
    return git.text("write-tree")


def _files_to_stage(git: Git, left_out: Collection[str], tidy: bool) -> list[str]:
    """The edited and new files. Files that are gone, or are no longer plain files, are updated here."""
    listed = ("ls-files", "-zt", "--cached", "--others", "--exclude-standard")
    listing = git.fields(*listed, "--modified")
    edited = [line[2:] for line in listing if line[0] == "C"]
    if not all((file := git.cwd / path).is_file() and file.resolve() == file for path in edited):
        git.run("add", "--update")
        listing, edited = git.fields(*listed), []
    tracked = {line[2:] for line in listing if line[0] != "?"}
    folders = _folders(tracked)
    is_tool_folder = cache(lambda folder: leftovers.is_tool_folder(git.cwd, PurePosixPath(folder)))
    new = [line[2:] for line in listing if line[0] == "?" and not within(line[2:], left_out)]
    new = [path for path in new if not any(map(is_tool_folder, _folders([path]) - folders))]
    if not tidy:
        new, folders = [path for path in new if not path.endswith("/")], set()
    # A repository made inside (`cargo new`) would be stored as a link with no content.
    if nested := [path for path in new if path.endswith("/")]:
        for folder in nested:
            remove(git.cwd / folder / ".git")
        return _files_to_stage(git, left_out, tidy)
    # `git clean` never removes a .git inside a tracked folder, and the next agent's git would find it.
    for folder in folders:
        # A link may have taken the folder's place, and lead anywhere.
        if os.path.lexists(f"{git.cwd}/{folder}/.git") and (inner := git.cwd / folder).resolve() == inner:
            remove(inner / ".git")
    locks = {path for path in new if leftovers.is_unwanted_lock(PurePosixPath(path), tracked)}
    # They are not ignored, so a pattern that matches one is a `!` pattern, by which the project asks for it.
    if locks:
        asked = git.text("check-ignore", "-vz", "--stdin", stdin=nul_separated(locks), ok=(0, 1))
        locks -= set(asked.split("\0")[3::4])
    return edited + [path for path in new if path not in locks]


def _is_noise(git: Git, change: TreeChange) -> bool:
    """Whether a staged change is not the job's work, and must be undone."""
    if not change.new:
        return False
    # A submodule's new commit would exist only in this workspace.
    if change.new[0] == GITLINK or leftovers.is_own_metadata(git.cwd, PurePosixPath(change.path)):
        return True
    file = git.cwd / change.path
    if not change.old or change.old[0] != change.new[0] or file.is_symlink():
        return False
    # Git sees a change in an untouched file that was committed against its attributes, as with CRLF under
    # `text`.
    return has_content(file, change.old[1])


def has_content(file: Path, blob_id: str) -> bool:
    """Whether the file's bytes are exactly those of the blob."""
    blob = hashlib.new("sha1" if len(blob_id) == 40 else "sha256", b"blob %d\0" % file.stat().st_size)
    with file.open("rb") as content:
        return hashlib.file_digest(content, lambda: blob).hexdigest() == blob_id


def _folders(paths: Iterable[str]) -> set[str]:
    """All the folders above these paths."""
    found: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return found


def within(path: str, places: Collection[str]) -> bool:
    """Whether the path is one of `places`, or is inside one."""
    return path in places or any(folder in places for folder in _folders([path]))
