"""Brings a workspace's index up to its files, less those that are no work."""

import hashlib
import os
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path, PurePosixPath

from crewline.git.command import Git
from crewline.git.objects import GITLINK
from crewline.git.repository import Change, Repository
from crewline.workspace import leftovers
from crewline.workspace.files import remove


def stage(
    repo: Repository, git: Git, start: str, made: Collection[str], never: Collection[str], tidy: bool = True
) -> str:
    """Gives the tree. Nothing new counts under `made`, and nothing at all under `never`.

    Paths are chosen by name, since a .gitignore could overrule any ignore pattern of ours.
    Without `tidy` it changes no file of the workspace, and leaves out new folders that have their own .git.
    """
    if touched := _touched(git, {*made, *never}, tidy):
        git.run("update-index", "--add", "--replace", "-z", "--stdin", stdin=_listed(touched))
    tree = git.text("write-tree")
    undone = [each for each in repo.changes(start, tree) if within(each.path, never) or _is_noise(git, each)]
    if not undone:
        return tree
    entries = (f"{' '.join(each.old or ('0', '0' * len(tree)))}\t{each.path}" for each in undone)
    git.run("update-index", "-z", "--index-info", stdin=_listed(entries))
    return git.text("write-tree")


def _touched(git: Git, left_out: Collection[str], tidy: bool) -> list[str]:
    """The files to take in. What is gone, or is no plain file any more, leaves the index here."""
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
        return _touched(git, left_out, tidy)
    # Git never cleans these away, and the next agent's git would find them.
    for folder in folders:
        # A link may have taken the folder's place, and lead anywhere.
        if os.path.lexists(f"{git.cwd}/{folder}/.git") and (inner := git.cwd / folder).resolve() == inner:
            remove(inner / ".git")
    locks = {path for path in new if leftovers.is_unwanted_lock(PurePosixPath(path), tracked)}
    if locks:  # they are not ignored, so a pattern that matches one is a `!` that asks for it
        asked = git.text("check-ignore", "-vz", "--stdin", stdin=_listed(locks), ok=(0, 1))
        locks -= set(asked.split("\0")[3::4])
    return edited + [path for path in new if path not in locks]


def _is_noise(git: Git, change: Change) -> bool:
    if not change.new:
        return False
    # A submodule's new commit would exist only in this workspace.
    if change.new[0] == GITLINK or leftovers.is_own_metadata(git.cwd, PurePosixPath(change.path)):
        return True
    file = git.cwd / change.path
    if not change.old or change.old[0] != change.new[0] or file.is_symlink():
        return False
    # Git "changes" an untouched file that was committed against its attributes, as with CRLF under `text`.
    return has_content(file, change.old[1])


def has_content(file: Path, blob_id: str) -> bool:
    blob = hashlib.new("sha1" if len(blob_id) == 40 else "sha256", b"blob %d\0" % file.stat().st_size)
    with file.open("rb") as content:
        return hashlib.file_digest(content, lambda: blob).hexdigest() == blob_id


def _folders(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return found


def within(path: str, places: Collection[str]) -> bool:
    return path in places or any(folder in places for folder in _folders([path]))


def _listed(lines: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{line}\0" for line in lines))
