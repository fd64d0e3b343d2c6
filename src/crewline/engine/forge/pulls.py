"""Lands a proven task through a pull request into the run's branch."""

import asyncio
import contextlib

from crewline.engine.candidates import message
from crewline.engine.forge import branch, issues
from crewline.engine.forge.ci import Ci, Report, watch
from crewline.engine.forge.writes import pull_request
from crewline.engine.gates import run_gates
from crewline.engine.scope import Scope
from crewline.engine.signals import Failed
from crewline.forges import text
from crewline.forges.protocol import Merge, Unclear
from crewline.git import commits
from crewline.model.base import Record, digest
from crewline.model.decisions import Choice, ItemKind
from crewline.model.errors import Fault
from crewline.model.jobs import ref_folder
from crewline.model.proof import PERSON, Candidate, Objection
from crewline.model.text import slug
from crewline.process.threads import blocking

_MERGE_TRIES = 30


class Tip(Record):
    commit: str | None


class Pushing(Record):
    commit: str
    """What to push; or, with `theirs`, the work with those commits merged in."""
    theirs: str | None = None
    """The tip of the task's branch, if someone else has added to it."""


async def land(scope: Scope, candidate: Candidate) -> str | list[Objection]:
    """The merged commit; or findings. With none, something has moved, and the work must be proven again."""
    run, task, key = scope.run, scope.task, scope.key("pull")
    assert task
    readable = slug(task.id).encode("ascii", "ignore").decode()
    name = f"{run.started.branch}-{readable}-{digest(scope.path, run.epoch, length=4)}"

    async def push() -> Tip:
        return Tip(
            commit=pushing.commit if await blocking(run.link.remote.push, pushing.commit, name) else None
        )

    pushing = await run.ledger.step(f"{key}/commit", Pushing, lambda: _next_commit(scope, candidate, name))
    if pushing.theirs:
        scope.pushed = pushing.theirs
        scope.move(candidate.base, pushing.commit)
        return []
    if not (await run.ledger.step(f"{key}/push", Tip, push)).commit:
        scope.pushed = scope.pushed or candidate.base
        return []
    scope.pushed = head = pushing.commit
    link = f"For #{task.issue}." if task.issue in run.issues else ""
    facts = "".join(f"\n- {fact}" for fact in (scope.proof.facts if scope.proof else []))
    about = "\n\n".join(filter(None, [scope.waiver, scope.summary, facts.strip()]))
    pull_key = f"{run.epoch}{scope.path}_pull"
    pull = await pull_request(run, pull_key, task.id, (name, branch.name(run)), task.title, link, about)
    report = await run.ledger.step(f"{key}/ci", Report, lambda: watch(run, pull.number, head))
    run.checks_seen |= set(report.names)
    if found := _objections(scope, report, pull.url):
        return found
    may_merge = report.ci is not Ci.OVERTAKEN
    merged = await run.ledger.step(
        f"{key}/merge", Tip, lambda: _merge(scope, candidate, pull.number, may_merge)
    )
    if not merged.commit:
        return []
    await _check_tree(scope, candidate, merged.commit, pull.url)
    if task.issue and task.issue in run.issues:
        await issues.close(run, task.issue, f"Merged into `{branch.name(run)}` by #{pull.number}.")
    return merged.commit


async def _next_commit(scope: Scope, candidate: Candidate, name: str) -> Pushing:
    """On top of what is there, so that no push is ever forced."""
    run, repo, last = scope.run, scope.run.repo, scope.pushed
    theirs = last and await blocking(run.link.remote.fetch, name, run.id)
    if last and theirs and theirs != last:
        ours = await blocking(commits.commit, repo, candidate.tree, last, "Work in progress")
        tree, _ = await blocking(commits.merge, repo, ours, theirs)  # the proof finds any conflict's markers
        made = Pushing(
            commit=await blocking(commits.commit, repo, tree, candidate.base, "Work in progress"),
            theirs=theirs,
        )
    else:
        has_base = last is not None and await blocking(repo.contains, last, candidate.base)
        parents = [*filter(None, [last]), *([] if has_base else [candidate.base])]
        made = Pushing(commit=await branch.commit_for_forge(run, candidate.tree, parents, message(scope)))
    await blocking(repo.keep, ref_folder(run.id, scope.task_id), made.commit)
    return made


def _objections(scope: Scope, report: Report, url: str) -> list[Objection]:
    if report.ci is Ci.ABSENT and scope.run.settings.forge.no_ci == "merge":
        scope.run.ledger.warn(
            "no CI: the forge showed no check, so pull requests merge on the local proof alone."
        )
    elif report.ci in (Ci.ABSENT, Ci.SILENT):
        why = "CI is set up, but no check came" if report.ci is Ci.SILENT else "no CI: no check came"
        decision = scope.ask(ItemKind.APPROVAL, f"{why} for {url}\nMerge it on the local proof alone?")
        if decision.choice is not Choice.APPROVE:
            return [Objection(source=PERSON, text=f"a person rejected it: {decision.text}")]
    return [report.objection] if report.objection else []


async def _merge(scope: Scope, candidate: Candidate, number: int, may_merge: bool) -> Tip:
    """It looks first each time, so it is safe after a crash or a lost answer."""
    run, forge, answer = scope.run, scope.run.link.forge, None
    assert scope.task and scope.pushed
    title, rest = f"{text.title(scope.task.title)} (#{number})", message(scope).partition("\n\n")[2]
    for _ in range(_MERGE_TRIES):
        # In this order: a base that our own merge has moved shows as a merged pull request.
        await branch.take_in(run)
        pull = await blocking(forge.pull, number)
        if pull.is_merged and pull.merge_commit:
            await branch.take_in(run)
            return Tip(commit=pull.merge_commit)
        if not (pull.is_open or pull.is_merged):
            raise Failed(f"its pull request was closed on the forge: {pull.url}")
        # Until the API catches up with a merge that git already shows, there is nothing to do.
        if not (pull.is_merged or answer is Merge.MERGED or await _shows_our_merge(scope, candidate)):
            tip = await blocking(run.link.remote.fetch, pull.branch, run.id)
            if not may_merge or run.head != candidate.base or tip not in (scope.pushed, None):
                return Tip(commit=None)
            with contextlib.suppress(Unclear):
                if (answer := await blocking(forge.merge, number, scope.pushed, title, rest)) is Merge.MERGED:
                    continue
        await asyncio.sleep(max(run.settings.forge.poll_s, 0.3))
    cause = "reports a conflict" if answer is Merge.CONFLICT else "has not merged it"
    raise Fault(f"the forge {cause}, though its head contains the base's tip: {pull.url}")


async def _shows_our_merge(scope: Scope, candidate: Candidate) -> bool:
    return scope.run.head != candidate.base and await _is_tree(scope, candidate, scope.run.head)


async def _is_tree(scope: Scope, candidate: Candidate, commit: str) -> bool:
    return await blocking(scope.run.repo.git.text, "rev-parse", f"{commit}^{{tree}}") == candidate.tree


async def _check_tree(scope: Scope, candidate: Candidate, merged: str, url: str) -> None:
    """The merge's guard covers the head alone, so a push to the base can slip in just before it."""
    run = scope.run
    if await _is_tree(scope, candidate, merged):
        return
    run.ledger.warn(f"what the forge merged for {url} is not the proven tree, so the gates ran on it again.")
    outcome = await run_gates(run, scope.key("merged"), scope.task_id, merged, run.settings.gates)
    for ran in outcome.red[:1]:
        said = f"{url} is merged with a change that nobody proved, and {ran.name} {ran.verdict} on that."
        scope.ask(ItemKind.STUCK, f"{said}\nPush a mend to {branch.name(run)}, then answer to go on.")
