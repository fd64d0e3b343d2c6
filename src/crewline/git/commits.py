"""Making and merging commits, with no work tree."""

import os
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from crewline.git.command import Git, inherited_environment, nul_separated
from crewline.git.objects import FOLDER
from crewline.git.repository import Repository
from crewline.model.errors import Fault
from crewline.model.secrets import mask
from crewline.process.children import Process
from crewline.process.threads import blocking

SIGNING_LIMIT_S = 20
_DEFAULT_IDENTITY = {"name": "crewline", "email": "crewline@localhost"}


@dataclass(frozen=True)
class Author:
    """The original author of a commit that is being rebuilt."""

    name: str
    email: str
    date: str
    """In git's raw format: seconds and a time zone."""


def _missing_identity(repo: Repository) -> dict[str, str]:
    """Variables that give crewline's name or address wherever the user has set none."""
    env, missing = inherited_environment(), {}
    for who in ("author", "committer"):
        for field, default in _DEFAULT_IDENTITY.items():
            variable = f"GIT_{who}_{field}".upper()
            configured = repo.config.get(f"user.{field}") or repo.config.get(f"{who}.{field}")
            if not (env.get(variable) or configured):
                missing[variable] = default
    return missing


@cache
def _author_and_committer(repo: Repository) -> list[str]:
    """The author and the committer, as git would write them, each with a time."""
    git = repo.git.but(cwd=None, **_missing_identity(repo))
    return [git.text("var", f"GIT_{who}_IDENT") for who in ("AUTHOR", "COMMITTER")]


def commit(
    repo: Repository,
    tree: str,
    parent: str,
    message: str,
    others: Sequence[str] = (),
    author: Author | None = None,
) -> str:
    """Make an unsigned commit. `others` are its further parents."""
    lines = [f"parent {each}" for each in (parent, *others)]
    for who, ident in zip(("author", "committer"), _author_and_committer(repo), strict=True):
        now = f"{ident.rsplit(' ', 2)[0]} {int(time.time())} {time.strftime('%z')}"
        lines.append(f"{who} {ident if os.environ.get(f'GIT_{who.upper()}_DATE') else now}")
    if author:
        lines[-2] = f"author {author.name} <{author.email}> {author.date}"
    text = mask(message).replace("\0", "").encode(errors="replace")
    return repo.holder.hold(repo.objects.write_commit(tree, os.fsencode("\n".join([*lines, "", ""])) + text))


def must_sign(repo: Repository) -> bool:
    return repo.config.get("commit.gpgsign", "").lower() in ("true", "yes", "on", "1")


async def signed_commit(
    repo: Repository,
    tree: str,
    parent: str,
    message: str,
    others: Sequence[str] = (),
    author: Author | None = None,
) -> str:
    """Make a signed commit. There is a time limit, since a signer may wait for a PIN that nobody types."""
    parents = [word for each in (parent, *others) for word in ("-p", each)]
    command = ["git", *repo.git.options, "commit-tree", "-S", *parents, tree]
    with tempfile.TemporaryDirectory(prefix="crewline-") as folder:
        process = Process(Path(folder))
        env = {**inherited_environment(), **_missing_identity(repo)}
        if author:
            env |= {"GIT_AUTHOR_NAME": author.name, "GIT_AUTHOR_EMAIL": author.email}
            env["GIT_AUTHOR_DATE"] = f"@{author.date}"
        async with process.running(command, repo.root, env, stdin=mask(message).replace("\0", "")):
            await process.wait(SIGNING_LIMIT_S)
        if process.exit_code == 0:
            return await blocking(lambda: repo.holder.hold(process.stdout.read_text().strip()))
        cause = process.errors() if process.exit_code else f"the signer gave no answer in {SIGNING_LIMIT_S} s"
    raise Fault(
        f"commits must be signed (commit.gpgsign), and signing failed: {cause.strip()}\n"
        "The work is kept. Unlock your signing key so that `git commit -S` needs no prompt, then resume."
    )


async def lasting_commit(
    repo: Repository, tree: str, parents: Sequence[str], message: str, author: Author | None = None
) -> str:
    """Make a commit that will go on a branch. It is signed if `commit.gpgsign` is set."""
    if must_sign(repo):
        return await signed_commit(repo, tree, parents[0], message, parents[1:], author)
    return await blocking(commit, repo, tree, parents[0], message, parents[1:], author)


def merge(repo: Repository, ours: str, theirs: str) -> tuple[str, list[str]]:
    """The merged tree, with conflict markers where there are conflicts; and the files in conflict."""
    options = ("--write-tree", "-z", "--name-only", "--no-messages")
    tree, *conflicts = repo.git.fields("merge-tree", *options, ours, theirs, ok=(0, 1))
    return tree, [path for path in conflicts if path]


def merge_changes(repo: Repository, base: str, ours: str, theirs: str) -> tuple[str, list[str]]:
    """Like `merge`, but with `base` as the merge base, whatever history the two sides have."""
    sides = (commit(repo, repo.objects.tree_of(each), base, "A side of a merge") for each in (ours, theirs))
    return merge(repo, *sides)


def with_files(repo: Repository, tree: str, sources: Mapping[str, str]) -> str:
    """A copy of `tree` in which each path of `sources` is taken from the tree or commit that it maps to."""
    entries = {path: repo.objects.entry(source, path) for path, source in sources.items()}
    files = {path: (e.mode, e.id) if e and e.mode != FOLDER else None for path, e in entries.items()}
    return edited(repo, tree, files) if files else repo.objects.tree_of(tree)


def edited(repo: Repository, tree: str, files: Mapping[str, tuple[str, str] | None]) -> str:
    """A copy of `tree` in which each of `files` has the given mode and blob, or is removed for None."""
    # The common case, such as marking a task done, needs no index and no new process.
    if len(files) == 1:
        [(path, new)] = files.items()
        if new and (old := repo.objects.entry(tree, path)) and old.mode != FOLDER:
            return repo.objects.replaced(repo.objects.tree_of(tree), path, *new)
    with tempfile.TemporaryDirectory(prefix="crewline-") as folder:
        git = repo.own_index(Path(folder) / "index")
        git.run("read-tree", tree)
        set_index_entries(git, files, id_length=len(tree))
        return git.text("write-tree")


def set_index_entries(git: Git, files: Mapping[str, tuple[str, str] | None], id_length: int) -> None:
    """In the index that `git` uses, give each file this mode and blob, or remove it for None."""
    removed = ("0", "0" * id_length)
    lines = (f"{' '.join(entry or removed)}\t{path}" for path, entry in files.items())
    git.run("update-index", "-z", "--index-info", stdin=nul_separated(lines))


def blob(repo: Repository, data: bytes) -> str:
    return repo.objects.write("blob", data)
