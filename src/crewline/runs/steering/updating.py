"""`update`: checks that the branch can be brought up to a commit, and records the command for the driver."""

from crewline.git.rebasing import merge_onto
from crewline.model.errors import BadInput, Fault
from crewline.model.jobs import ref_folder
from crewline.model.standing import Relation
from crewline.model.states import RunState
from crewline.model.steering import Update
from crewline.model.text import headline, some
from crewline.reports.wording import counted
from crewline.runs.crews import crews_of
from crewline.runs.exchanges import exchange_of
from crewline.runs.sharing import movable_branch
from crewline.runs.standing import home_branch, standing_of
from crewline.runs.steering.record import Helm


def update(helm: Helm, ref: str | None = None) -> str:
    """Record an update onto `ref`, by default the branch that the run started from. Says what will happen."""
    project, view, repo = helm.project, helm.view, helm.project.repo
    helm.check_steerable()
    if view.started.is_of_a_snapshot:
        raise BadInput(f"run {view.id} was not started in a git repository, so it has no branch to update.")
    if ref is None and not (ref := home_branch(project, view)):
        name_it = f"{helm.command('update', '--onto')} REF"
        raise BadInput(f"it is not known which branch run {view.id} started from. Name one: {name_it}")
    action = Update(commit=repo.resolve(ref), name=headline(ref, 200))
    _check_is_new(helm, action)
    lines = _forecast(helm, action, _movable_head(helm, action))
    repo.keep(ref_folder(view.id, None), action.commit)
    if project.is_shared:
        exchange_of(project, view.id, view.started)[0].send(action.commit)

    def choose() -> Update:
        _check_is_new(helm, action)
        return action

    helm.steer(choose)
    return "\n".join(lines)


def _check_is_new(helm: Helm, action: Update) -> None:
    view = helm.view
    if any(each.commit == action.commit for each in view.steering.open_updates.values()):
        next_command = helm.command("status" if view.waiting or view.live or view.state.ended else "resume")
        raise BadInput(f"the update onto {action.name} is under way already. Next: {next_command}")


def _movable_head(helm: Helm, action: Update) -> str:
    """The head of the run's branch. Raises `BadInput` if it can't be moved, or there is nothing to do."""
    project, view, repo = helm.project, helm.view, helm.project.repo
    name, onto = view.started.branch, action.commit
    try:
        head = movable_branch(project, view).tip()
        repo.may_move(name, head)
    except Fault as fault:
        raise BadInput(str(fault)) from None
    if head is None and view.was_driven:
        raise BadInput(f"the run's branch is gone. Bring it back: git branch {name} {view.last_commit}")
    head = head or view.base
    if repo.contains(head, onto):
        has_upstream = f"branch.{action.name}.merge" in repo.config
        hint = f" If {action.name} has moved on its remote, pull it first." * has_upstream
        raise BadInput(f"{name} already has all of {action.name}, so there is nothing to do.{hint}")
    if not repo.git.text("merge-base", head, onto, ok=(0, 1)):
        raise BadInput(f"{action.name} shares no history with {name}.")
    if view.state is RunState.DONE and (repo.contains(onto, head) or _is_merged(helm, action)):
        raise BadInput(f"{action.name} already has all of {name}, so there is nothing to do.")
    return head


def _is_merged(helm: Helm, action: Update) -> bool:
    """Whether the branch is merged already. After a squash or a rebase, an update leaves empty commits."""
    standing = standing_of(helm.project, helm.view)
    if standing.relation is not Relation.MERGED or not standing.home:
        return False
    return helm.project.repo.contains(action.commit, helm.project.repo.resolve(standing.home))


def _forecast(helm: Helm, action: Update, head: str) -> list[str]:
    """What the update will do, found by a trial merge."""
    project, view, repo = helm.project, helm.view, helm.project.repo
    frozen = crews_of(project, view)[-1]
    is_pushed = project.is_shared or bool(view.pulls) or bool(frozen.target and frozen.target.revises)
    merged = merge_onto(repo, action.name, action.commit, head, view.base, is_pushed)
    conflicts, mender = some(merged.conflicting_paths), frozen.crew.mender
    if conflicts and not mender:
        raise BadInput(
            f"{view.started.branch} conflicts with {action.name}, in {conflicts}. "
            "This run has no developer to resolve the conflict, so merge by hand."
        )
    new = int(repo.git.text("rev-list", "--count", f"{head}..{action.commit}", "--"))
    lines = [
        f"{view.started.branch} will be brought up to date with {action.name}, "
        f"which has {counted(new, 'new commit')}."
    ]
    if left := int(repo.git.text("rev-list", "--count", f"{action.commit}..{merged.fork}", "--")):
        lines.append(
            f"Only the run's own commits are moved, without {counted(left, 'commit')} that it started from."
        )
    if conflicts and mender:
        return [
            *lines,
            f"They conflict in {conflicts}. "
            f"The {mender.name} role will resolve that, and the result is proven and reviewed.",
        ]
    return [*lines, "They merge cleanly, so an agent is called only if the result fails its proof."]
