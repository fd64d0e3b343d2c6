"""Lands a proven task through a pull request into the run's branch."""

import asyncio
import contextlib
from dataclasses import dataclass
from functools import partial

from crewline.engine.asking import Answered, Approved, Rejected, ask, ask_to_go_on
from crewline.engine.context import Cursor, Entry, Run, Work
from crewline.engine.forge import branch, issues
from crewline.engine.forge.pulls import Proposal, open_pull
from crewline.engine.forge.writes import Written
from crewline.engine.landing.claims import claim, release, seen_by
from crewline.engine.landing.protocol import Overtaken, record_landing
from crewline.engine.messages import commit_message, commit_subject
from crewline.engine.proving.candidates import merge_with_head
from crewline.engine.proving.criteria import facts_of
from crewline.engine.proving.gates import run_gates
from crewline.engine.signals import Failed
from crewline.forges import text
from crewline.forges.ci import Ci, CiReport, CiWatcher
from crewline.forges.protocol import ForgeError, Merge, Unclear
from crewline.git import commits
from crewline.model import keys
from crewline.model.base import Record, digest
from crewline.model.decisions import ItemKind
from crewline.model.errors import Fault
from crewline.model.jobs import ref_folder
from crewline.model.proof import Candidate, Objection
from crewline.model.text import slug
from crewline.process.threads import blocking

_MERGE_TRIES = 30
_NO_CI = "no CI: the forge showed no check, so pull requests merge on the local proof alone."


class Tip(Record):
    commit: str | None
    """None if the push or the merge was overtaken."""
    is_closed: bool = False
    """People have closed the pull request."""


class Pushing(Record):
    commit: str
    """What to push; or, with `theirs`, the work with those commits merged in."""
    theirs: str | None = None
    """The tip of the task's branch, if someone else has added to it."""


@dataclass
class PullRequestLander:
    """For one task."""

    attempt: int
    """The one that began its pull request. It gets a new one if it starts afresh, or people close that."""
    closed: int = 0
    pushed: str | None = None
    """The tip of the task's own branch on the forge, as far as the work holds it."""

    async def merge(self, at: Cursor, work: Work, entry: Entry) -> Candidate:
        await entry.is_first.wait()  # the forge gives a commit another id, so nothing can build on it yet
        await branch.synchronise(at.run)
        return await merge_with_head(at, work)

    async def land(self, at: Cursor, work: Work, candidate: Candidate) -> list[Objection]:
        run, task, key, epoch = at.run, at.task, at.key("pull"), at.run.progress.epoch
        assert task
        series = f"-{self.attempt}-{self.closed}" if self.attempt or self.closed else ""
        readable = slug(task.id).encode("ascii", "ignore").decode()
        of_run = [run.id] if run.state.started.is_named else []  # an earlier run may have had the same name
        name = f"{run.branch.name}-{readable}-{digest(at.path + series, epoch, *of_run, length=4)}"
        head = await self._push(at, work, candidate, key, name)
        issue = task.issue if task.issue in run.progress.issues else None
        facts = "\n".join(f"- {fact}" for fact in facts_of(at, work))
        about = "\n\n".join(filter(None, [work.waivers.in_use, work.summary, facts]))
        upstream = run.link.remote.target.upstream
        link = f"For {upstream.repo if upstream else ''}#{issue}." if issue else ""
        wanted = Proposal(run.link.forge, name, branch.name(run), commit_subject(at, work), link, about)
        pull = await open_pull(run, keys.task_pull(epoch, at.path, series), task.id, wanted)
        report = await run.ledger.checkpoint(keys.ci_report(key), CiReport, lambda: _watch(at, pull, head))
        if objections := _ci_objections(at, work, report, pull.url):
            return objections
        squash = partial(self._squash, at, work, candidate, key, pull.number, report.ci)
        merged = await run.ledger.checkpoint(keys.under(key, "merge"), Tip, squash)
        if not merged.commit:
            release(run, key)
            if merged.is_closed:
                self.closed, self.pushed = self.closed + 1, None
                raise Failed(f"its pull request was closed on the forge: {pull.url}")
            raise Overtaken
        await _check_merged_tree(at, work, candidate, merged.commit, pull.url)
        delete = partial(_delete_branch, run, name, head)
        await run.ledger.checkpoint(keys.under(key, "delete"), Written, delete)
        if issue and not upstream:  # work that is only in a fork settles nothing upstream
            by = _reference(run, pull.number)
            await issues.close(run, issue, f"Merged into `{branch.name(run)}` by {by}.")
        record_landing(at, work, candidate, merged.commit)
        return []

    async def _push(self, at: Cursor, work: Work, candidate: Candidate, key: str, name: str) -> str:
        """Put the candidate on the task's own branch, and give that branch's tip."""
        run, next_commit = at.run, partial(self._next_commit, at, work, candidate, name)
        pushing = await run.ledger.checkpoint(keys.under(key, "commit"), Pushing, next_commit)
        if pushing.theirs:
            self.pushed = pushing.theirs
            work.move(at, pushing.commit, base=candidate.base)
            raise Overtaken

        def push() -> Tip:
            return Tip(commit=pushing.commit if run.link.remote.push(pushing.commit, name) else None)

        if not (await run.ledger.checkpoint(keys.under(key, "push"), Tip, lambda: blocking(push))).commit:
            self.pushed = self.pushed or candidate.base
            raise Overtaken
        self.pushed = pushing.commit
        return pushing.commit

    async def _next_commit(self, at: Cursor, work: Work, candidate: Candidate, name: str) -> Pushing:
        """A commit on top of what the task's branch holds, so that no push is ever forced."""
        run, repo, last = at.run, at.run.repo, self.pushed
        theirs = last and await blocking(run.link.remote.fetch, name, run.id)
        if last and theirs and theirs != last:
            ours = await blocking(commits.commit, repo, candidate.tree, last, "Work in progress")
            tree, _ = await blocking(commits.merge, repo, ours, theirs)  # the proof finds conflict markers
            joined = await blocking(commits.commit, repo, tree, candidate.base, "Work in progress")
            made = Pushing(commit=joined, theirs=theirs)
        else:
            has_base = last is not None and await blocking(repo.contains, last, candidate.base)
            parents = [*filter(None, [last]), *([] if has_base else [candidate.base])]
            message = commit_message(at, work)
            made = Pushing(commit=await commits.lasting_commit(repo, candidate.tree, parents, message))
        await blocking(repo.keep, ref_folder(run.id, at.task_id), made.commit)
        return made

    async def _squash(
        self, at: Cursor, work: Work, candidate: Candidate, key: str, number: int, ci: Ci
    ) -> Tip:
        """Merge the pull request. It looks before each try, so it is safe after a crash or a lost answer."""
        run, forge, answer = at.run, at.run.link.forge, None
        assert at.task and self.pushed
        if not claim(run, key, seen_by(at)):
            return Tip(commit=None)
        title = f"{text.title(commit_subject(at, work), run.frozen.target)} ({_reference(run, number)})"
        body = commit_message(at, work).partition("\n\n")[2]
        for _ in range(_MERGE_TRIES):
            # In this order: a base that our own merge has moved shows as a merged pull request.
            await branch.take_in(run)
            pull = await blocking(forge.pull, number)
            if pull.is_merged and pull.merge_commit:
                await branch.take_in(run)
                return Tip(commit=pull.merge_commit)
            if not (pull.is_open or pull.is_merged):
                return Tip(commit=None, is_closed=True)
            has_moved = run.queue.head != candidate.base
            git_shows_merge = has_moved and await _has_tree(run, run.queue.head, candidate)
            # Until the API catches up with a merge that has happened, there is nothing to do.
            if not (pull.is_merged or answer is Merge.MERGED or git_shows_merge):
                tip = await blocking(run.link.remote.fetch, pull.branch, run.id)
                if ci is Ci.OVERTAKEN or has_moved or tip not in (self.pushed, None):
                    return Tip(commit=None)
                with contextlib.suppress(Unclear):
                    answer = await blocking(forge.merge, number, self.pushed, title, body)
                    if answer is Merge.MERGED:
                        continue
            await asyncio.sleep(max(run.settings.forge.poll_s, 0.3))
        cause = "reports a conflict" if answer is Merge.CONFLICT else "has not merged it"
        raise Fault(f"the forge {cause}, though its head contains the base's tip: {pull.url}")


def _reference(run: Run, number: int) -> str:
    """To a task's pull request. Once a commit is upstream, a bare number would mean one of theirs."""
    target = run.link.remote.target
    return f"{target.place.repo if target.upstream else ''}{run.link.forge.pull_sign}{number}"


async def _delete_branch(run: Run, name: str, head: str) -> Written:
    try:
        await blocking(run.link.remote.delete, name, head)
    except ForgeError as error:
        run.ledger.warn(str(error))
    return Written()


async def _watch(at: Cursor, pull: Written, commit: str) -> CiReport:
    def check_may_go_on() -> None:
        at.check_steering()
        run.check_may_go_on()

    at.check_steering()
    run = at.run
    journal, settings, earlier = run.state.journal, run.settings.forge, run.state.ci_checks
    watcher = CiWatcher(run.link, run.repo, journal, settings, run.id, earlier, check_may_go_on)
    return await watcher.watch(pull.number, commit)


def _ci_objections(at: Cursor, work: Work, report: CiReport, url: str) -> list[Objection]:
    if report.ci not in (Ci.ABSENT, Ci.SILENT):
        return [report.objection] if report.objection else []
    if report.ci is Ci.ABSENT and at.run.settings.forge.no_ci == "merge":
        at.run.ledger.warn(_NO_CI)
        return []
    why = "CI is set up, but no check came" if report.ci is Ci.SILENT else "no CI: no check came"
    match ask(at, work, ItemKind.APPROVAL, f"{why} for {url}\nMerge it on the local proof alone?"):
        case Approved():
            return []
        case Rejected(reason) | Answered(reason):
            return [Objection.rejection(reason)]


async def _has_tree(run: Run, commit: str, candidate: Candidate) -> bool:
    return await blocking(run.repo.objects.tree_of, commit) == candidate.tree


async def _check_merged_tree(at: Cursor, work: Work, candidate: Candidate, merged: str, url: str) -> None:
    """A forge guards only the pull request's head, so a push to its base can slip in before the merge."""
    run = at.run
    if await _has_tree(run, merged, candidate):
        return
    run.ledger.warn(f"what the forge merged for {url} is not the proven tree, so the gates ran on it again.")
    outcome = await run_gates(run, at.key("merged"), at.task_id, merged, run.settings.gates)
    for ran in outcome.red[:1]:
        said = f"{url} is merged with a change that nobody proved, and {ran.name} {ran.verdict} on that."
        ask_to_go_on(at, work, f"{said}\nPush a mend to {branch.name(run)}, then answer to go on.")
