"""Reads and writes git objects and refs, through git processes that stay running."""

import os
import re
import secrets
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO

from crewline.git.command import Git, GitError
from crewline.git.plumbing import Plumbing, read_line

FOLDER = "40000"
GITLINK = "160000"


@dataclass(frozen=True)
class TreeEntry:
    mode: str
    id: str
    path: str


class Objects:
    def __init__(self, git: Git) -> None:
        self._plumbing = cache(partial(Plumbing, git))
        self._trees: dict[str, str] = {}
        self._listing = lru_cache(maxsize=16)(partial(_listing, self._plumbing("cat-file", "--batch")))

    def _describe(self, name: str) -> list[str]:
        """An object's id, type and size; or the name and `missing`."""
        reader = self._plumbing("cat-file", "--batch-check")
        return reader.ask(f"{name}\n".encode(), read_line).decode().split()

    def tree_of(self, commit: str) -> str:
        if known := self._trees.get(commit):
            return known
        id_, kind, *_ = self._describe(f"{commit}^{{tree}}")
        if kind != "tree":
            raise GitError(f"the commit {commit} is not in this repository.")
        # Only a full id always means the same tree.
        if len(commit) == len(id_) and re.fullmatch("[0-9a-f]+", commit):
            self._trees[commit] = self._trees[id_] = id_
        return id_

    def id_of(self, ref: str) -> str | None:
        """The id of the object that a name refers to, or None if there is none."""
        return _id_in(self._describe(ref))

    def ids_of(self, refs: Sequence[str]) -> dict[str, str]:
        """The ids of those refs that exist, in one request. Give only a few, or the pipes could fill up."""
        request = "".join(f"{ref}\n" for ref in refs).encode()
        reader = self._plumbing("cat-file", "--batch-check")
        lines = reader.ask(request, lambda stream: [read_line(stream) for _ in refs])
        ids = (_id_in(line.decode().split()) for line in lines)
        return {ref: id_ for ref, id_ in zip(refs, ids, strict=True) if id_}

    def size(self, id_: str) -> int:
        """An object's size in bytes. A submodule's commit is not in this repository, and counts as empty."""
        size = self._describe(id_)[-1]
        return int(size) if size.isdigit() else 0

    def content(self, id_: str) -> bytes:
        return self._plumbing("cat-file", "--batch").ask(f"{id_}\n".encode(), _content)

    def names(self, commit: str) -> list[str]:
        """The names at the top of a commit's tree."""
        return [os.fsdecode(name) for name in self._listing(self.tree_of(commit))]

    def entry(self, commit: str, path: str) -> TreeEntry | None:
        mode, id_ = FOLDER, self.tree_of(commit)
        for name in PurePosixPath(path).parts:
            if mode != FOLDER or not (found := self._listing(id_).get(os.fsencode(name))):
                return None
            mode, id_ = found[: found.index(b" ")].decode().lstrip("0"), found[-len(id_) // 2 :].hex()
        return TreeEntry(mode, id_, path)

    def write(self, kind: str, data: bytes) -> str:
        writer = self._plumbing("hash-object", "-w", "-t", kind, "--no-filters", "--stdin-paths")
        descriptor, name = tempfile.mkstemp(prefix="crewline-")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(data)
            return writer.ask(os.fsencode(f"{name}\n"), read_line).decode()
        finally:
            Path(name).unlink()

    def write_commit(self, tree: str, rest: bytes) -> str:
        """Write a commit of `tree`. `rest` is all that follows its first line."""
        commit = self.write("commit", f"tree {tree}\n".encode() + rest)
        self._trees[commit] = tree  # saves asking git for it
        return commit

    def replaced(self, tree: str, path: str, mode: str, id_: str) -> str:
        """Write a copy of `tree` in which the existing file `path` has another mode and blob."""
        first, _, rest = path.partition("/")
        name, entries = os.fsencode(first), self._listing(tree)
        if rest:
            mode, id_ = FOLDER, self.replaced(entries[name][-len(tree) // 2 :].hex(), rest, mode, id_)
        new = b"%s %s\0%s" % (mode.encode(), name, bytes.fromhex(id_))
        return self.write("tree", b"".join((entries | {name: new}).values()))

    def diff(self, base: str, commit: str, *options: str) -> bytes:
        """The output of `git diff-tree -r` for two commits or trees."""
        # Git echoes a line that names no object, so a random line marks the end of its output.
        end = f"-{secrets.token_hex(16)}\n".encode()

        def read(stream: IO[bytes]) -> bytes:
            # Git skips a tree that it can't read, and prints nothing for it.
            if read_line(stream) + b"\n" == end:
                raise GitError(f"the files of {base} or {commit} are not in this repository.")
            parts = [read_line(stream) + b"\n"]
            while not parts[-1].endswith(end):
                parts.append(read_line(stream) + b"\n")
            return b"".join(parts).removesuffix(end)

        trees = f"{self.tree_of(base)} {self.tree_of(commit)}\n".encode()
        return self._plumbing("diff-tree", "--stdin", "-r", *options).ask(trees + end, read)

    def update_ref(self, ref: str, commit: str, expected: str = "") -> None:
        """Point `ref` at `commit`. If `expected` is given, fail unless the ref is there now."""
        # The long-running `update-ref` caches objects, so it could write a ref to one that was deleted.
        if not self.id_of(commit):
            raise GitError(f"the commit {commit} is not in this repository.")
        self._change_ref(f"update {ref} {commit} {expected}".rstrip())

    def delete_ref(self, ref: str) -> None:
        self._change_ref(f"delete {ref}")

    def _change_ref(self, instruction: str) -> None:
        request = f"start\n{instruction}\ncommit\n"
        updater = self._plumbing("update-ref", "-m", "crewline", "--stdin")
        updater.ask(os.fsencode(request), lambda stream: (read_line(stream), read_line(stream)))


def _id_in(description: list[str]) -> str | None:
    return description[0] if description[-1].isdigit() else None


def _content(stream: IO[bytes]) -> bytes:
    id_, *_, size = read_line(stream).decode().split()
    if not size.isdigit():
        raise GitError(f"the object {id_} is not in this repository.")
    data = stream.read(int(size))
    read_line(stream)
    return data


def _listing(reader: Plumbing, tree: str) -> dict[bytes, bytes]:
    """A tree's entries as git stores them, by name and in git's order."""
    data = reader.ask(f"{tree}\n".encode(), _content)
    return {name: entry for entry, name in re.findall(rb"(?s)(\d+ ([^\0]+)\0.{%d})" % (len(tree) // 2), data)}
