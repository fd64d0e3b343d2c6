"""`clean --merged`: deletes the branches and refs of ended runs whose work is merged, or that have none."""

from dataclasses import dataclass, field

from crewline.git.collecting import held_ref
from crewline.git.repository import Repository
from crewline.journal.state import RunView
from crewline.model.frozen import Frozen
from crewline.model.jobs import ref_folder
from crewline.model.standing import Relation, Standing
from crewline.model.states import RunState
from crewline.runs.landed_before import LANDED, commit_with_change, keep_landed
from crewline.runs.ownership import is_surely_own
from crewline.runs.project import Project, frozen_json
from crewline.runs.standing import standing_of


@dataclass(frozen=True)
class Deleted:
    run: str
    why: str
    branch: str | None
    """None if only refs were deleted."""
    tip: str
    refs: int


@dataclass
class Swept:
    deleted: list[Deleted] = field(default_factory=list)
    kept: list[tuple[str, str]] = field(default_factory=list)
    """The branches of ended runs that were not deleted, each with the reason."""


def clean_merged(project: Project) -> Swept:
    swept, views = Swept(), [project.view(run) for run in project.runs()]
    open_runs_by_base = {view.started.base_ref: view.id for view in views if not view.state.ended}
    for view in views:  # newest first, since a run may be built on an earlier one's branch
        if view.started.is_of_a_snapshot or not view.state.ended:
            continue
        # With the lock, no driver can reopen the run meanwhile.
        if lock := project.journal.lock(view.id, 0):
            try:
                view.refresh()
                if view.state.ended:
                    _sweep(project, view, open_runs_by_base, swept)
            finally:
                lock.release()
    return swept


def _sweep(project: Project, view: RunView, open_runs_by_base: dict[str | None, str], swept: Swept) -> None:
    repo = project.repo
    if not (repo.tip(view.started.branch) or repo.kept(view.id)):
        return
    standing = standing_of(project, view)
    branch, tip = standing.branch, standing.tip
    if obstacle := _obstacle(repo, view, standing, open_runs_by_base):
        swept.kept += [(branch, obstacle)] if branch else []
        return
    assert tip
    is_in_history = bool(standing.home) and repo.contains(repo.resolve(standing.home or ""), tip)
    if not is_in_history:
        keep_landed(project, view, Frozen.model_validate_json(frozen_json(view)))
    refs = _spare_refs(project, view, tip, is_in_history)
    if not (branch or refs):
        return
    if repo.delete_refs(refs | ({f"refs/heads/{branch}": tip} if branch else {})):
        why = "empty" if standing.relation is Relation.EMPTY else f"merged into {standing.home}"
        swept.deleted.append(Deleted(view.id, why, branch, tip, len(refs)))
    elif branch:
        swept.kept.append((branch, "it has just moved, or git has locked it. Try again"))


def _obstacle(
    repo: Repository, view: RunView, standing: Standing, open_runs_by_base: dict[str | None, str]
) -> str | None:
    """Why the run's branch and refs must not be deleted. None if they may be."""
    branch = standing.branch
    if standing.relation is Relation.UNKNOWN or not standing.tip:
        return "the branch that it would be merged into is not known"
    if standing.relation not in (Relation.MERGED, Relation.EMPTY):
        by_hand = ", and it has commits of yours" if standing.hand_commits else ""
        return f"it is not merged into {standing.home}{by_hand}"
    if not branch:
        return None
    if not is_surely_own(repo, view, branch):
        return "you renamed it, or made it yourself"
    if folder := repo.work_tree_using(branch):
        return f"it is checked out in {folder}"
    if branch in open_runs_by_base:
        return f"run {open_runs_by_base[branch]} is built on it, and has not ended"
    if standing.relation is Relation.EMPTY and not _is_reachable_elsewhere(repo, branch, standing.tip):
        return "no other branch contains the commit that it started from"
    return None


def _is_reachable_elsewhere(repo: Repository, branch: str, commit: str) -> bool:
    options = ("--count=2", "--format=%(refname)", f"--contains={commit}")
    refs = repo.git.text("for-each-ref", *options, "refs/heads", "refs/remotes", "refs/tags").split()
    return any(ref != f"refs/heads/{branch}" for ref in refs)


def _spare_refs(project: Project, view: RunView, tip: str, is_in_history: bool) -> dict[str, str]:
    """The run's refs whose work is in `tip`, each with its commit.

    Each task is checked, since a person may have dropped its commit from the branch.
    """

    def is_on_branch(commit: str | None) -> bool:
        return bool(commit and commit_with_change(project, view, commit, tip))

    landed = [id_ for id_, end in view.ended_tasks.items() if is_on_branch(end.commit)]
    folders = [ref_folder(view.id, id_) for id_ in landed]
    is_whole = view.state is RunState.DONE and not view.degraded
    if is_whole and all(is_on_branch(each.commit) for each in view.commits):
        folders.append(ref_folder(view.id, None))
        if all(id_ in landed or task.row.done for id_, task in view.tasks.items()):
            folders += [f"{view.id}/remote", f"{view.id}/_shared"]
    lines = project.repo.git.text(
        "for-each-ref", "--format=%(refname) %(objectname)", f"refs/crewline/{view.id}"
    )
    refs = dict(line.split() for line in lines.splitlines())
    prefixes = tuple(f"refs/crewline/{each}/" for each in folders)
    landed_prefix = f"refs/crewline/{view.id}/{LANDED}/"
    return {
        ref: commit
        for ref, commit in refs.items()
        if ref.startswith(prefixes)
        or ref == held_ref(view.id)
        or (ref.startswith(landed_prefix) and is_in_history and project.repo.contains(tip, commit))
    }
