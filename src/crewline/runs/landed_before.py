"""Finds which tasks have already landed, for task files that git doesn't track and so have no done mark."""

import contextlib
import re
from collections.abc import Collection

from crewline.git import commits
from crewline.git.repository import Repository
from crewline.journal.state import RunView
from crewline.model import events
from crewline.model.errors import BadInput, Fault
from crewline.model.frozen import Frozen
from crewline.model.habits import FINGERPRINT
from crewline.model.steering import Add
from crewline.runs.exchanges import exchange_of
from crewline.runs.project import Project

LANDED = "_landed"
"""The folder of a run's refs that keeps its commits after its branch is deleted, for `landed_before`."""
_MOST_TRIAL_MERGES = 30


def landed_before(project: Project, base: str, fingerprints: Collection[str]) -> set[str]:
    """The fingerprints of the given tasks that have landed in `base`, and were not reverted.

    A commit's trailer says so. With no trailer, the journal names the commit, and git looks for its change.
    """
    landed, reverted = _from_messages(project.repo, base)
    for run in _runs_with(project, set(fingerprints) - landed):
        view = project.view(run)
        for task in view.tasks.values():
            fingerprint, commit = task.row.fingerprint, task.end and task.end.commit
            if commit and fingerprint in fingerprints and fingerprint not in landed:
                carrier = commit_with_change(project, view, commit, base)
                landed |= {fingerprint} if carrier and carrier not in reverted else set()
    return landed


def keep_landed(project: Project, view: RunView, frozen: Frozen) -> None:
    """Keep refs to the run's commits. After a squash merge, git would collect what `landed_before` needs."""
    lists = (*frozen.tasks.values(), *view.steering.added.values())
    has_untracked = any(task.file and not task.tracked for tasks in lists for task in tasks)
    if has_untracked and not frozen.crew.settings.git.trailers:
        for tip in _tips(project.repo, view):
            project.repo.keep(f"{view.id}/{LANDED}", tip)


def _from_messages(repo: Repository, base: str) -> tuple[set[str], set[str]]:
    """The fingerprints in trailers, and the commits that were reverted."""
    options = ("-z", "--no-show-signature", "--format=%H%n%B", "--basic-regexp")
    found = repo.git.fields(
        "log", *options, f"--grep={FINGERPRINT}: ", "--grep=This reverts commit ", base, "--"
    )
    landed: set[str] = set()
    reverted: set[str] = set()
    for commit in found:  # newest first
        if commit.partition("\n")[0] not in reverted:
            reverted.update(re.findall(r"This reverts commit ([0-9a-f]{40,})", commit))
            landed.update(re.findall(rf"^\s*{FINGERPRINT}: (\w+)$", commit, re.MULTILINE))
    return landed, reverted


def _runs_with(project: Project, fingerprints: set[str]) -> list[str]:
    """The runs that were given one of these tasks, newest first."""
    found = []
    for run, event in project.journal.task_lists() if fingerprints and project.has_journal else ():
        match event:
            case events.TasksListed(tasks=rows):
                found += [run for row in rows if row.fingerprint in fingerprints and not row.done]
            case events.Steered(action=Add(new=task)) if task.fingerprint in fingerprints:
                found.append(run)
    return list(dict.fromkeys(found))


def commit_with_change(project: Project, view: RunView, commit: str, base: str) -> str | None:
    """The commit that brought `commit`'s change into `base`: itself, a copy, or a squash of its branch."""
    repo = project.repo
    if project.is_shared and not repo.objects.id_of(commit):
        with contextlib.suppress(Fault, BadInput):
            exchange_of(project, view.id, view.started)[0].get_all()
    if not repo.objects.id_of(commit):
        return None
    if repo.contains(base, commit):
        return commit
    # Later tasks may have changed the same lines, and then only the branch as a whole is found in a squash.
    branch_tips = [tip for tip in _tips(repo, view) if tip != commit and repo.contains(tip, commit)]
    forks = [repo.git.text("merge-base", base, tip, ok=(0, 1)) for tip in branch_tips]
    spans = [(repo.resolve(f"{commit}^"), commit), *zip(forks, branch_tips, strict=True)]
    return next(
        (found for start, end in spans if start and (found := _first_with_change(repo, start, end, base))),
        None,
    )


def _tips(repo: Repository, view: RunView) -> list[str]:
    made = [each for each in view.own_commits - {view.started.base} if repo.objects.id_of(each)]
    return repo.git.text("merge-base", "--independent", *made).split() if made else []


def _first_with_change(repo: Repository, start: str, end: str, base: str) -> str | None:
    """The first commit of `base` to which the change from `start` to `end` would add nothing."""
    if not (paths := repo.changed(start, end)):
        return None
    git = repo.git.but("--literal-pathspecs")
    touching = git.text(
        "rev-list", "--reverse", "--topo-order", f"{start}..{base}", "--", *paths[:200]
    ).split()
    for each in dict.fromkeys([*touching[:_MOST_TRIAL_MERGES], *touching[-1:]]):
        tree = repo.objects.tree_of(each)
        if commits.merge(repo, commits.commit(repo, tree, start, "A trial merge"), end) == (tree, []):
            return each
    return None
