"""Merges a branch with a new base, and rebuilds its commits there, with no work tree."""

from dataclasses import dataclass

from crewline.git import commits
from crewline.git.repository import Repository
from crewline.model.updating import Conflict, Merged


@dataclass(frozen=True)
class Original:
    """A commit that is to be rebuilt."""

    id: str
    parent: str
    author: commits.Author
    message: str


def merge_onto(repo: Repository, name: str, onto: str, head: str, base: str, is_pushed: bool) -> Merged:
    """Merge the branch's `head` with the new base `onto`, as git would.

    `base` is where the branch's own commits begin. A rebase carries over only the commits after it.
    """
    common = repo.git.text("merge-base", head, onto)
    keeps_history = is_pushed or repo.contains(common, base) or not repo.contains(head, base)
    if keeps_history:
        fork, (tree, paths) = common, commits.merge(repo, onto, head)
    else:
        fork, (tree, paths) = base, commits.merge_changes(repo, base, onto, head)
    conflicts = [
        Conflict(
            path=path,
            has_markers=b"<<<<<<<" in (repo.read(tree, path) or b""),
            in_onto=bool(repo.objects.entry(onto, path)),
            in_head=bool(repo.objects.entry(head, path)),
        )
        for path in paths
    ]
    commit = commits.commit(repo, tree, head, "The merge as git made it", [onto])
    return Merged(
        name=name, onto=onto, head=head, fork=fork, commit=commit, conflicts=conflicts, is_pushed=is_pushed
    )


def own_commits(repo: Repository, merged: Merged) -> list[Original]:
    """The branch's own commits, oldest first. A merge of commits that the new base contains is left out."""
    options = ("-z", "--first-parent", "--reverse", "--no-show-signature", "--encoding=UTF-8", "--date=raw")
    span = (merged.head, "--not", merged.fork, merged.onto, "--")
    found = []
    for entry in repo.git.fields("log", *options, "--format=%H %P%n%an%n%ae%n%ad%n%B", *span):
        ids, name, email, date, message = entry.split("\n", 4)
        id_, *parents = ids.split()
        parent, *others = parents or [merged.fork]
        if not (others and all(repo.contains(merged.onto, each) for each in others)):
            found.append(Original(id_, parent, commits.Author(name, email, date), message))
    return found


def rebuilt_trees(repo: Repository, merged: Merged, originals: list[Original], final: str) -> list[str]:
    """A tree on the new base for each original commit. The last one is the tree of `final`.

    `final` may have edits beyond the plain merge. Each goes into the last commit that changes the same file,
    or else into the last commit of all.
    """
    trees, last_change = [repo.objects.tree_of(merged.onto)], dict[str, int]()
    conflicting: set[str] = set()
    for number, each in enumerate(originals):
        tree, paths = commits.merge_changes(repo, each.parent, trees[-1], each.id)
        conflicting.update(paths)
        if resolved := conflicting.intersection([*paths, *repo.changed(trees[-1], tree)]):
            # Take each conflicting file from `final`, and undo the later commits' changes where that merges
            # cleanly.
            undone, inseparable = commits.merge_changes(repo, merged.head, final, each.id)
            sources = {path: final if path in inseparable else undone for path in resolved}
            tree = commits.with_files(repo, tree, sources)
        last_change |= dict.fromkeys(repo.changed(trees[-1], tree), number)
        trees.append(tree)
    extra_edits = repo.changed(trees[-1], final)
    earlier = []
    for number, tree in enumerate(trees[1:-1]):
        finished = [path for path in extra_edits if path in last_change and last_change[path] <= number]
        earlier.append(commits.with_files(repo, tree, dict.fromkeys(finished, final)))
    return [*earlier, repo.objects.tree_of(final)]
