"""Where a run's branch is now, and how it compares with its home: the branch that it started from.

Nothing here fetches or moves a ref. A trial merge only adds objects.
"""

from dataclasses import replace

from crewline.git.command import GitError
from crewline.git.repository import Repository
from crewline.journal.state import RunView
from crewline.model.standing import Relation, Standing
from crewline.runs.hand_commits import hand_commits
from crewline.runs.ownership import is_replaced
from crewline.runs.project import Project

_USUAL_HOMES = ("main", "master", "trunk", "develop")
_MOST_TRIAL_MERGES = 30


def branch_named(repo: Repository, ref: str) -> str | None:
    """The local or remote-tracking branch that `ref` means. None for a tag, a commit or a detached HEAD."""
    options = ("-q", "--verify", "--symbolic-full-name", "--end-of-options")
    full = repo.git.text("rev-parse", *options, ref, ok=None)
    return full.split("/", 2)[2] if full.startswith(("refs/heads/", "refs/remotes/")) else None


def local_or_remote(repo: Repository, ref: str) -> str:
    """As for `git switch`, a branch that only one remote has may be named without that remote."""
    if repo.git.text("rev-parse", "-q", "--verify", "--end-of-options", ref, ok=None):
        return ref
    remote = repo.git.text("for-each-ref", "--format=%(refname:lstrip=2)", "refs/remotes").splitlines()
    named = [each for each in remote if each.partition("/")[2] == ref]
    return named[0] if len(named) == 1 else ref


def home_branch(project: Project, view: RunView) -> str | None:
    """The branch that the run started from. If that is unknown or gone, the likeliest one with its base."""
    repo, started = project.repo, view.started
    if started.is_of_a_snapshot:
        return None
    if started.base_ref and _tip_of(repo, started.base_ref):
        return started.base_ref
    if not repo.objects.id_of(f"{started.base}^{{commit}}"):
        return None
    options = ("--format=%(refname:lstrip=2)", f"--contains={started.base}")
    containing = repo.git.text("for-each-ref", *options, "refs/heads", "refs/remotes").splitlines()
    own = _present_name(repo, started.branch)
    default = (branch_named(repo, "origin/HEAD") or "").removeprefix("origin/")
    usual = [default, *_USUAL_HOMES]
    local = [
        name for name in containing if name != own and not name.startswith("crewline/") and repo.tip(name)
    ]
    likeliest = [name for name in (*usual, branch_named(repo, "HEAD")) if name and name in local]
    likeliest += [f"origin/{name}" for name in usual if f"origin/{name}" in containing]
    if likeliest:
        return likeliest[0]
    return local[0] if len(local) == 1 else None


def locate_branch(repo: Repository, view: RunView) -> tuple[str | None, str | None]:
    """The present name of the run's branch, and its last commit. Each is None if it is gone."""
    if not is_replaced(repo, view) and (branch := _present_name(repo, view.started.branch)):
        return branch, repo.tip(branch)
    return None, repo.objects.id_of(view.last_commit)


def standing_of(project: Project, view: RunView) -> Standing:
    """Whether the run's branch is ahead of, behind, in conflict with or merged into its home."""
    repo = project.repo
    if view.started.is_of_a_snapshot:
        return Standing()
    branch, tip = locate_branch(repo, view)
    is_gone = branch is None and bool(view.landed_commits or view.commits)
    # After `update --onto`, the home is the branch that the update named.
    named = [branch_named(repo, each.name) for each in view.updates[-1:] if each.name != "HEAD"]
    homes = list(dict.fromkeys(filter(None, [*named, home_branch(project, view)])))
    found = Standing(branch=branch, is_gone=is_gone, tip=tip, home=homes[0] if homes else None)
    if not tip or (project.is_shared and _lags(repo, view, tip)):
        return found
    try:
        found = replace(found, hand_commits=tuple(hand_commits(repo, view)))
        if tip == view.base or repo.contains(view.base, tip):
            return replace(found, relation=Relation.EMPTY)
        return _compared(repo, found, tip, homes) if homes else found
    except GitError:  # such as no common history in a shallow clone, or a git directory that is read-only
        return found


def _tip_of(repo: Repository, branch: str) -> str | None:
    return repo.tip(branch) or repo.objects.id_of(f"refs/remotes/{branch}")


def _present_name(repo: Repository, branch: str) -> str | None:
    """The branch's name after any renames. None if it was deleted."""
    if repo.tip(branch):
        return branch
    # `git branch -m` takes the reflog along, and notes the old name in it.
    wanted = ("--fixed-strings", f"--grep-reflog=Branch: renamed refs/heads/{branch} to ")
    options = ("--walk-reflogs", "--branches", "--no-show-signature", "-1", "--format=%gD")
    entry = repo.git.text("log", *options, *wanted, ok=None)
    return entry.rpartition("@{")[0].removeprefix("refs/heads/") or None


def _lags(repo: Repository, view: RunView, tip: str) -> bool:
    """Whether a driver on another machine has landed more than this copy of the branch has."""
    return not (repo.objects.id_of(view.last_commit) and repo.contains(tip, view.last_commit))


def _compared(repo: Repository, found: Standing, tip: str, homes: list[str]) -> Standing:
    """The standing against the first of the homes, unless the branch is merged into another of them."""
    # A pull request is merged on the forge, and the person may have fetched that without pulling.
    tracking = [home for home in homes if f"branch.{home}.merge" in repo.config]
    upstreams = filter(None, (branch_named(repo, f"{home}@{{upstream}}") for home in tracking))
    by_tip: dict[str, Standing] = {}
    for home in [*homes, *upstreams]:
        if (home_tip := _tip_of(repo, home)) and home_tip not in by_tip:
            by_tip[home_tip] = _standing_against(repo, replace(found, home=home), tip, home_tip)
            if by_tip[home_tip].relation is Relation.MERGED:
                return by_tip[home_tip]
    return next(iter(by_tip.values()), found)


def _standing_against(repo: Repository, found: Standing, tip: str, home_tip: str) -> Standing:
    counts = repo.git.text("rev-list", "--left-right", "--count", f"{home_tip}...{tip}", "--")
    behind, ahead = map(int, counts.split())
    if not (ahead and behind):
        return replace(found, relation=Relation.AHEAD if ahead else Relation.MERGED, behind=behind)
    tree, conflicts = _merge(repo, home_tip, tip)
    if (tree == repo.objects.tree_of(home_tip) and not conflicts) or _was_copied(repo, tip, home_tip):
        return replace(found, relation=Relation.MERGED, behind=behind, conflicts=())
    relation = Relation.CONFLICTING if conflicts else Relation.BEHIND
    return replace(found, relation=relation, behind=behind, conflicts=tuple(conflicts))


def _merge(repo: Repository, ours: str, theirs: str) -> tuple[str, list[str]]:
    from crewline.git.commits import merge  # slow to import, and needed only once the home branch has moved

    return merge(repo, ours, theirs)


def _was_copied(repo: Repository, tip: str, home_tip: str) -> bool:
    """Whether an earlier commit of the home branch had all the content, as after a squash or a rebase."""
    fork = repo.git.text("merge-base", home_tip, tip)
    wanted = set(repo.changed(fork, tip))
    options = ("-z", "--raw", "--no-renames", "--first-parent", "--diff-merges=first-parent", "--reverse")
    fields = iter(
        repo.git.fields("log", *options, "--no-show-signature", "--format=%H", f"{tip}..{home_tip}")
    )
    untouched, commit = set(wanted), ""
    candidates: list[str] = []
    for field in fields:
        if not field.lstrip().startswith(":"):
            commit = field.strip()
        elif (path := next(fields)) in wanted:
            untouched.discard(path)
            if not untouched and commit not in candidates[-1:]:
                candidates.append(commit)
    return any(
        _merge(repo, each, tip) == (repo.objects.tree_of(each), [])
        for each in candidates[:_MOST_TRIAL_MERGES]
    )
