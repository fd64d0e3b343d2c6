"""Merges a scope's work with the branch's head, adds the done mark, and proves that tree."""

from crewline.engine.fixers import fixed
from crewline.engine.proving import proven
from crewline.engine.scope import Scope
from crewline.engine.waivers import unwaived
from crewline.forges.text import defused
from crewline.git import commits
from crewline.git.repository import Repository
from crewline.model.errors import BadInput
from crewline.model.events import TaskEnded
from crewline.model.jobs import ref_folder
from crewline.model.proof import Candidate, Objection, Proof
from crewline.model.states import TaskState
from crewline.model.task import Task
from crewline.model.text import headline, plain, some
from crewline.process.threads import blocking
from crewline.tasklists.formats import mark_done

FINGERPRINT = "Crewline-Task-Digest"


async def merge_and_prove(scope: Scope, may_fix: bool = True) -> tuple[Candidate, list[Objection]]:
    run = scope.run
    candidate = await run.ledger.step(scope.key("merge"), Candidate, lambda: merged(scope, run.head))
    return await judged(scope, candidate, may_fix)


async def merged(scope: Scope, head: str, in_line: bool = False) -> Candidate:
    candidate = (await blocking(_merge, scope, head)).model_copy(update={"in_line": in_line})
    if not in_line:  # or it may hold work of others that never lands
        await keep(scope, candidate)
    return candidate


async def keep(scope: Scope, candidate: Candidate) -> None:
    if candidate.work != scope.commit:
        await blocking(scope.run.repo.keep, ref_folder(scope.run.id, scope.task_id), candidate.work)


async def judged(
    scope: Scope, candidate: Candidate, may_fix: bool = True, made: Proof | None = None
) -> tuple[Candidate, list[Objection]]:
    """The candidate becomes the scope's work. `made` is its proof, if that has been made already."""
    scope.move(candidate.base, candidate.work)
    if candidate.conflicts:
        text = (
            f"the work conflicts with what landed meanwhile, in {some(candidate.conflicts, 50)}.\n"
            "The branch is merged in. Between conflict markers, the first side is the branch's."
        )
        # Each new head is a new conflict, not a failure to mend the last one.
        return candidate, [Objection(source=f"the merge with {candidate.base[:8]}", text=text)]
    proof = await proven(scope, candidate, made)
    if may_fix and await fixed(scope, proof.objections):
        return await merge_and_prove(scope, may_fix=False)
    return candidate, await unwaived(scope, candidate, proof.objections)


def ending(scope: Scope, candidate: Candidate, commit: str) -> TaskEnded:
    assert scope.task and scope.proof
    return TaskEnded(
        task=scope.task.id,
        state=TaskState.DONE,
        commit=commit,
        evidence=scope.proof.evidence,
        summary=scope.summary,
        files=candidate.changed[:200],
        facts=scope.proof.facts,
    )


def message(scope: Scope) -> str:
    task, trailers = scope.task, [f"Crewline-Run: {scope.run.id}"]
    if task:
        trailers.append(f"Crewline-Task: {headline(task.id, 200)}")
        if task.file and not task.tracked:  # it can't be marked done, so history has to say so
            trailers.append(f"{FINGERPRINT}: {task.fingerprint}")
    summary = plain("\n\n".join(dict.fromkeys([*scope.accounts, scope.summary]))).strip()[:4000]
    subject = headline(task.title if task else summary or scope.step)
    whole = (
        "\n\n".join(filter(None, [subject, summary if summary != subject else "", "\n".join(trailers)]))
        + "\n"
    )
    return defused(whole) if scope.run.frozen.target else whole


def _merge(scope: Scope, head: str) -> Candidate:
    repo, work, conflicts = scope.run.repo, scope.commit, list[str]()
    if head == scope.base:
        tree = repo.objects.tree_of(work)
    else:
        tree, conflicts = commits.merge(repo, head, work)
        own = scope.task.tracked if scope.task else None
        if own and own in conflicts and (entries := repo.entries(head, own)):
            # The agent's tick is dropped anyway, so it can't conflict with a neighbour's mark.
            kept = (entries[0].mode, commits.blob(repo, repo.read(head, own) or b""))
            tree, conflicts = (
                commits.edited(repo, tree, {own: kept}),
                [each for each in conflicts if each != own],
            )
        work = commits.commit(repo, tree, head, "Work in progress")
    if scope.task:
        tree = _marked(repo, head, tree, scope.task)
    commit = commits.commit(repo, tree, head, message(scope))
    changed = [path for path in repo.changed(head, work) if not scope.task or path != scope.task.tracked]
    return Candidate(base=head, work=work, commit=commit, tree=tree, changed=changed, conflicts=conflicts)


def _marked(repo: Repository, head: str, tree: str, task: Task) -> str:
    """The mark goes on the branch's copy, so whatever the agent did to its own task file is dropped."""
    if not task.tracked or not (entries := repo.entries(head, task.tracked)):
        return tree
    try:
        marked = mark_done(repo.read(head, task.tracked) or b"", task)
    except BadInput:  # the committed copy is broken, and the run read the mended one in the checkout
        return tree
    return commits.edited(repo, tree, {task.tracked: (entries[0].mode, commits.blob(repo, marked))})
