"""Runs an update: merge, have the developer resolve what git can't, prove, review, and move the branch.

In each interpretation the updates come before the workflow's steps, so nothing else lands meanwhile.
"""

import contextlib
from dataclasses import dataclass, field, replace
from functools import partial

from crewline.engine.attempts import with_attempts
from crewline.engine.context import Brief, Commit, Cursor, Result, Run, Work
from crewline.engine.forge import branch as forge_branch
from crewline.engine.landing.protocol import Overtaken
from crewline.engine.rework.authors import finished_result
from crewline.engine.rework.reviewers import reviewers_of
from crewline.engine.rework.reviews import check_reviews
from crewline.engine.rework.rounds import send_back
from crewline.engine.signals import Failed
from crewline.engine.updating.moving import head_without_merge, move_to_work
from crewline.engine.updating.proving import check_merge, red_on_base
from crewline.git import commits
from crewline.git.rebasing import merge_onto
from crewline.model import keys
from crewline.model.events import UpdateDropped, Warned
from crewline.model.jobs import GateRun
from crewline.model.proof import Cause, Objection
from crewline.model.steering import Update
from crewline.model.text import headline, last_lines, some
from crewline.model.updating import Merged
from crewline.process.threads import blocking


async def run_updates(run: Run) -> None:
    """Run each open update until it has moved the branch or is dropped. `run` has the first crew."""
    steering = run.state.steering
    while steering.open_updates:
        number, update = next(iter(steering.open_updates.items()))
        at = replace(Cursor.top(run, keys.UPDATE), path=keys.update_path(number))
        earlier_retries = (each.number for each in steering.restarts.get(None, []) if each.number < number)
        at.attempt.number = max(earlier_retries, default=0)
        updating = _Updating(at, number, update)
        try:
            await with_attempts(at, updating.work, updating.advance)
        except Failed as failure:
            # A passed deadline fails the run, and `retry` continues from here.
            if run.progress.crews[-1].is_past_deadline:
                raise
            reason = f"the update onto {update.name} was dropped, and the branch is unchanged: {failure}"
            run.ledger.record(UpdateDropped(number=number, reason=reason))
    run.progress.is_past_updates = True


@dataclass
class _Updating:
    at: Cursor
    number: int
    update: Update
    work: Work = field(default_factory=lambda: Work.on(""))
    """Its base is git's own merge, so its diff shows only how that merge was resolved."""
    merged: Merged | None = None
    red_on_base: list[GateRun] | None = None
    has_result: bool = False
    """The developer has finished at least once."""

    async def advance(self) -> None:
        await blocking(self.at.run.branch.fetch_sent)
        if self.red_on_base is None:
            self.red_on_base = await red_on_base(self.at, self.update.commit)
        while True:
            merged = await self._merge()
            if await head_without_merge(self.at.run, merged):
                warnings = [Warned(text=self._red_base(ran), until_landing=True) for ran in self.red_on_base]
                with contextlib.suppress(Overtaken):
                    return await move_to_work(self.at, Work.on(""), merged, self.number, False, warnings)
            elif objections := await self._objections(merged):
                await self._send_to_developer(merged, objections)
            else:
                is_settled = self.has_result and bool(merged.conflicts or self.work.commit != self.work.base)
                doubts = self.work.proven.proof.reservations if self.work.proven else []
                warnings = [Warned(text=f"{keys.UPDATE}: {each}") for each in doubts]
                with contextlib.suppress(Overtaken):
                    return await move_to_work(self.at, self.work, merged, self.number, is_settled, warnings)

    async def _merge(self) -> Merged:
        """Merge the new base with the branch's head.

        If a person has moved the head, the work is carried over.
        """
        at, work, last = self.at, self.work, self.merged
        run, key = at.run, at.begin("merge")

        async def merge() -> Merged:
            is_pushed = await _is_pushed(run)  # this comes first, since it can move the head
            if last and (last.head, last.is_pushed) == (run.queue.head, is_pushed):
                return last
            onto, head = (self.update.name, self.update.commit), run.queue.head
            made = await blocking(merge_onto, run.repo, *onto, head, run.state.base, is_pushed)
            await blocking(run.keep_commit, None, made.commit)
            return made

        merged = self.merged = await run.ledger.checkpoint(key, Merged, merge)
        if merged != last:
            commit = merged.commit
            if last and self.has_result:
                carry = partial(blocking, _carried, run, work, last, merged)
                commit = (await run.ledger.checkpoint(keys.under(key, "work"), Commit, carry)).commit
            work.move(at, commit, base=merged.commit)
            self.at = replace(at, update=merged)
        return merged

    async def _objections(self, merged: Merged) -> list[Objection]:
        at, work = self.at, self.work
        if merged.conflicts and not self.has_result:
            text = f"the branch conflicts with {merged.name}, in {some(merged.conflicting_paths, 50)}."
            return [Objection(source=f"the merge with {merged.head[:8]}", text=text, cause=Cause.CONFLICT)]
        if objections := await check_merge(at, work, merged):
            return [self._with_blame(each) for each in objections]
        if not self.has_result or (work.commit == work.base and not merged.conflicts):
            return []
        reviewers = [name for name in await reviewers_of(at, work) if name in at.run.crew.roles]
        # With `since`, a conflict that was settled by changing nothing is reviewed too.
        return await check_reviews(at, work, reviewers, self._brief(objections), Result(), since=work.base)

    async def _send_to_developer(self, merged: Merged, objections: list[Objection]) -> None:
        at, work, before = self.at, self.work, self.work.commit
        brief = self._brief(objections)
        send_back(at, work, objections)
        if await self._merge() != merged:  # a person may have committed a fix while it was stuck
            return
        await finished_result(at, work, brief)
        stood_still = self.has_result and work.commit == before
        work.rounds.note_progress(stood_still)
        self.has_result = True

    def _brief(self, objections: list[Objection]) -> Brief:
        if mender := self.at.run.crew.mender:
            return Brief.for_author(mender)
        cause = headline(objections[0].text, 300)
        raise Failed(f"{cause} This run has no developer to resolve that, so merge by hand.")

    def _with_blame(self, objection: Objection) -> Objection:
        """Add to a gate's objection that the gate is red on the new base too, if it is."""
        if not any(ran.name == objection.gate for ran in self.red_on_base or []):
            return objection
        first, _, rest = objection.text.partition("\n")
        text = f"{first} It is red on {self.update.name} itself too, without this branch.\n{rest}"
        return objection.model_copy(update={"text": text})

    def _red_base(self, ran: GateRun) -> str:
        said = f"the gate {ran.name} is red on {self.update.name} itself: it {ran.verdict}."
        return f"{said}\n{last_lines(ran.tail, 8)}".strip()


async def _is_pushed(run: Run) -> bool:
    """Whether others may have the branch, so that it must be merged and not rebased."""
    on_forge = run.writes_to_forge and await forge_branch.exists_on_forge(run)
    if on_forge:
        await forge_branch.merge_from_forge(run)
    return on_forge or run.state.journal.is_shared or bool(run.state.pulls)


def _carried(run: Run, work: Work, last: Merged, merged: Merged) -> Commit:
    """The work, merged with a person's new commits on the branch. The proof finds any conflict markers."""
    tree, _ = commits.merge_changes(run.repo, last.head, work.commit, merged.head)
    return Commit(commit=run.commit_work(None, tree, merged.commit))
