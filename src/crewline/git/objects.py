"""Reads and writes git objects, with no new process for each."""

import os
import re
import secrets
import tempfile
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO

from crewline.git.command import Git, GitError
from crewline.git.plumbing import Plumbing, line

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

    def _about(self, name: str) -> list[str]:
        """Its id, type and size; or its name and `missing`."""
        return self._plumbing("cat-file", "--batch-check").ask(f"{name}\n".encode(), line).decode().split()

    def tree_of(self, commit: str) -> str:
        if known := self._trees.get(commit):
            return known
        id_, kind, *_ = self._about(f"{commit}^{{tree}}")
        if kind != "tree":
            raise GitError(f"the commit {commit} is not in this repository.")
        if len(commit) == len(id_) and re.fullmatch("[0-9a-f]+", commit):  # a name may move
            self._trees[commit] = self._trees[id_] = id_
        return id_

    def id_of(self, ref: str) -> str | None:
        id_, *rest = self._about(ref)
        return id_ if rest[-1].isdigit() else None

    def size(self, id_: str) -> int:
        """A submodule's commit is not here, and counts as empty."""
        size = self._about(id_)[-1]
        return int(size) if size.isdigit() else 0

    def content(self, id_: str) -> bytes:
        return self._plumbing("cat-file", "--batch").ask(f"{id_}\n".encode(), _content)

    def names(self, commit: str) -> list[str]:
        """At the top of its tree."""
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
            return writer.ask(os.fsencode(f"{name}\n"), line).decode()
        finally:
            Path(name).unlink()

    def replaced(self, tree: str, path: str, mode: str, id_: str) -> str:
        """The tree with another mode and blob for a file that it holds."""
        first, _, rest = path.partition("/")
        name, entries = os.fsencode(first), self._listing(tree)
        if rest:
            mode, id_ = FOLDER, self.replaced(entries[name][-len(tree) // 2 :].hex(), rest, mode, id_)
        new = b"%s %s\0%s" % (mode.encode(), name, bytes.fromhex(id_))
        return self.write("tree", b"".join((entries | {name: new}).values()))

    def diff(self, base: str, commit: str, *options: str) -> bytes:
        end = f"-{secrets.token_hex(16)}\n".encode()  # git repeats a line that names no object

        def read(stream: IO[bytes]) -> bytes:
            line(stream)
            parts = [line(stream) + b"\n"]
            while not parts[-1].endswith(end):
                parts.append(line(stream) + b"\n")
            return b"".join(parts).removesuffix(end)

        trees = f"{self.tree_of(base)} {self.tree_of(commit)}\n".encode()
        return self._plumbing("diff-tree", "--stdin", "-r", *options).ask(trees + end, read)

    def update_ref(self, ref: str, commit: str, expected: str = "") -> None:
        request = f"start\nupdate {ref} {commit} {expected}".rstrip() + "\ncommit\n"
        updater = self._plumbing("update-ref", "-m", "crewline", "--stdin")
        updater.ask(os.fsencode(request), lambda stream: (line(stream), line(stream)))


def _content(stream: IO[bytes]) -> bytes:
    id_, *_, size = line(stream).decode().split()
    if not size.isdigit():
        raise GitError(f"the object {id_} is not in this repository.")
    data = stream.read(int(size))
    line(stream)
    return data


def _listing(reader: Plumbing, tree: str) -> dict[bytes, bytes]:
    """Each entry as git stores it, by name and in git's order."""
    data = reader.ask(f"{tree}\n".encode(), _content)
    return {name: entry for entry, name in re.findall(rb"(?s)(\d+ ([^\0]+)\0.{%d})" % (len(tree) // 2), data)}
