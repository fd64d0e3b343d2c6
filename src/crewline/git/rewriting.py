"""Tells whether a branch that a person has rewritten still has the work of earlier commits."""

from collections.abc import Sequence

from crewline.git import commits
from crewline.git.repository import Repository


def lacking(repo: Repository, tip: str, base: str, landed: Sequence[str], last: str) -> list[str]:
    """The commits of `landed` that `tip` contains in no form: not as they are, rebased, amended or squashed.

    They were made on a branch that went from `base` to `last`.
    """
    if repo.objects.id_of(last) and (repo.contains(tip, last) or _has_change(repo, tip, base, last)):
        return []
    present = _identities(repo, tip, f"^{base}")

    def is_there(commit: str) -> bool:
        if not repo.objects.id_of(commit):
            return False
        if repo.contains(tip, commit) or _identities(repo, "-1", commit) <= present:
            return True
        return _has_change(repo, tip, repo.resolve(f"{commit}^"), commit)

    return [commit for commit in landed if not is_there(commit)]


def has_copy(repo: Repository, tip: str, base: str, commit: str) -> bool:
    """Whether `tip` has a rebased copy of `commit`, with all that it changes from `base`."""
    has_same_identity = _identities(repo, "-1", commit) <= _identities(repo, tip, f"^{base}")
    return has_same_identity and _has_change(repo, tip, base, commit)


def _identities(repo: Repository, *revisions: str) -> set[str]:
    """The author, date and message of each commit. A rebase keeps these, even through a conflict."""
    options = ("-z", "--no-show-signature", "--format=%ae %at %B")
    return {" ".join(each.split()) for each in repo.git.fields("log", *options, *revisions, "--")}


def _has_change(repo: Repository, tip: str, start: str, end: str) -> bool:
    """Whether applying the change from `start` to `end` would leave `tip` as it is."""
    return commits.merge_changes(repo, start, tip, end) == (repo.objects.tree_of(tip), [])
