"""Lands a proven task through a pull request into the run's branch."""

import asyncio
import contextlib
from dataclasses import dataclass
from functools import partial

from crewline.engine.asking import ask_to_continue
from crewline.engine.context import Cursor, Entry, Run, Work
from crewline.engine.forge import branch, issues
from crewline.engine.forge.pulls import PullSpec, open_pull
from crewline.engine.forge.writes import Written
from crewline.engine.landing.ci import check_ci
from crewline.engine.landing.claims import claim, release, seen_by
from crewline.engine.landing.protocol import Overtaken, record_landing
from crewline.engine.messages import commit_message, commit_subject
from crewline.engine.proving.candidates import merge_with_head
from crewline.engine.proving.criteria import facts_of
from crewline.engine.proving.gates import run_gates
from crewline.engine.signals import Failed
from crewline.forges import text
from crewline.forges.ci import Ci
from crewline.forges.protocol import ForgeError, Merge, Unclear
from crewline.git import commits
from crewline.model import keys
from crewline.model.base import Record, digest
from crewline.model.errors import Fault
from crewline.model.proof import Candidate, Objection
from crewline.model.task import Task
from crewline.model.text import slug
from crewline.process.threads import blocking

_MERGE_TRIES = 30


class Tip(Record):
    """The outcome of a push or of a merge on the forge."""

    commit: str | None
    """None if the push or the merge was overtaken."""
    is_closed: bool = False
    """People have closed the pull request."""


class Pushing(Record):
    commit: str
    """The commit to push. If `theirs` is set, it is the work with those commits merged in."""
    theirs: str | None = None
    """The tip of the task's branch, if someone else has added to it."""


@dataclass
class PullRequestLander:
    """Lands one task. The task gets a new pull request if it starts afresh, or if a person closes one."""

    attempt: int
    """The attempt that opened the pull request."""
    closed: int = 0
    """How many of the task's pull requests people have closed."""
    pushed: str | None = None
    """The latest commit of the task's branch on the forge that the work includes."""

    async def merge(self, at: Cursor, work: Work, entry: Entry) -> Candidate:
        # The forge's merge changes the commit's id, so no later entry can build on this candidate.
        await entry.is_first.wait()
        await branch.synchronise(at.run)
        return await merge_with_head(at, work)

    async def land(self, at: Cursor, work: Work, candidate: Candidate) -> list[Objection]:
        run, task, key = at.run, at.task, at.key("pull")
        assert task
        name = self._branch_name(at, task)
        head = await self._push(at, work, candidate, key, name)
        issue = task.issue if task.issue in run.progress.issues else None
        facts = "\n".join(f"- {fact}" for fact in facts_of(at, work))
        about = "\n\n".join(filter(None, [work.waivers.in_use, work.summary, facts]))
        upstream = run.link.remote.target.upstream
        link = f"For {upstream.repo if upstream else ''}#{issue}." if issue else ""
        wanted = PullSpec(run.link.forge, name, branch.name(run), commit_subject(at, work), link, about)
        pull = await open_pull(
            run, keys.task_pull(run.progress.epoch, at.path, self._series), task.id, wanted
        )
        ci, objections = await check_ci(at, work, key, pull, head)
        if objections:
            return objections
        squash = partial(self._squash, at, work, candidate, key, pull.number, ci)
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
        if issue and not upstream:  # work that is only in a fork must not close an upstream issue
            by = _reference(run, pull.number)
            await issues.close(run, issue, f"Merged into `{branch.name(run)}` by {by}.")
        record_landing(at, work, candidate, merged.commit)
        return []

    @property
    def _series(self) -> str:
        """Tells a task's later pull requests from its first, in keys and in branch names."""
        return f"-{self.attempt}-{self.closed}" if self.attempt or self.closed else ""

    def _branch_name(self, at: Cursor, task: Task) -> str:
        run = at.run
        readable = slug(task.id).encode("ascii", "ignore").decode()
        of_run = [run.id] if run.state.started.is_named else []  # an earlier run may have had the same name
        unique = digest(at.path + self._series, run.progress.epoch, *of_run, length=4)
        return f"{run.branch.name}-{readable}-{unique}"

    async def _push(self, at: Cursor, work: Work, candidate: Candidate, key: str, name: str) -> str:
        """Push the candidate to the task's own branch, and return that branch's tip."""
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
        """The candidate as a commit on top of the task's branch, so that no push is ever forced."""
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
        await blocking(run.keep_commit, at.task_id, made.commit)
        return made

    async def _squash(
        self, at: Cursor, work: Work, candidate: Candidate, key: str, number: int, ci: Ci
    ) -> Tip:
        """Merge the pull request.

        Its state is read before each try, so a crash or a lost reply is harmless.
        """
        run, forge, answer = at.run, at.run.link.forge, None
        assert at.task and self.pushed
        if not claim(run, key, seen_by(at)):
            return Tip(commit=None)
        title = f"{text.title(commit_subject(at, work), run.frozen.target)} ({_reference(run, number)})"
        body = commit_message(at, work).partition("\n\n")[2]
        for _ in range(_MERGE_TRIES):
            # Fetch first. If our own merge has moved the base, the pull request then shows as merged.
            await branch.merge_from_forge(run)
            pull = await blocking(forge.pull, number)
            if pull.is_merged and pull.merge_commit:
                await branch.merge_from_forge(run)
                return Tip(commit=pull.merge_commit)
            if not (pull.is_open or pull.is_merged):
                return Tip(commit=None, is_closed=True)
            has_moved = run.queue.head != candidate.base
            git_shows_merge = has_moved and await _has_tree(run, run.queue.head, candidate)
            # If the merge has already happened, only wait for the API to show it.
            if not (pull.is_merged or answer is Merge.MERGED or git_shows_merge):
                tip = await blocking(run.link.remote.fetch, pull.branch, run.id)
                if ci is Ci.OVERTAKEN or has_moved or tip not in (self.pushed, None):
                    return Tip(commit=None)
                with contextlib.suppress(Unclear):
                    answer = await blocking(forge.merge, number, self.pushed, title, body)
                    if answer is Merge.MERGED:
                        continue
            await asyncio.sleep(max(run.settings.forge.poll_s, 0.3))
        cause = "reports a conflict in" if answer is Merge.CONFLICT else "has not merged"
        raise Fault(
            f"the forge {cause} the pull request, though it is up to date with its base: {pull.url}\n"
            "Open it to see what blocks the merge."
        )


def _reference(run: Run, number: int) -> str:
    """A reference to a task's pull request. In a fork it names the fork, or it would point upstream."""
    target = run.link.remote.target
    return f"{target.place.repo if target.upstream else ''}{run.link.forge.pull_sign}{number}"


async def _delete_branch(run: Run, name: str, head: str) -> Written:
    try:
        await blocking(run.link.remote.delete, name, head)
    except ForgeError as error:
        run.ledger.warn(str(error))
    return Written()


async def _has_tree(run: Run, commit: str, candidate: Candidate) -> bool:
    return await blocking(run.repo.objects.tree_of, commit) == candidate.tree


async def _check_merged_tree(at: Cursor, work: Work, candidate: Candidate, merged: str, url: str) -> None:
    """Run the gates again if the forge merged something other than the proven tree.

    A forge guards only the pull request's head, so a push to its base can slip in just before the merge.
    """
    run = at.run
    if await _has_tree(run, merged, candidate):
        return
    run.ledger.warn(f"what the forge merged for {url} is not the proven tree, so the gates ran on it again.")
    outcome = await run_gates(run, at.key("merged"), at.task_id, merged, run.settings.gates)
    for ran in outcome.red[:1]:
        problem = f"{url} was merged with a change that nobody proved, and now {ran.name} {ran.verdict}."
        ask_to_continue(at, work, f"{problem}\nPush a fix to {branch.name(run)}, then answer to continue.")
