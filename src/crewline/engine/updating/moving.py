"""Makes the commits of a proven update, and moves the branch to them."""

from functools import partial

from crewline.engine.context import Cursor, Run, Work
from crewline.engine.landing.branch import move_branch
from crewline.forges.text import defused
from crewline.git import commits
from crewline.git.rebasing import Original, own_commits, rebuilt_trees
from crewline.model import keys
from crewline.model.base import Record
from crewline.model.events import Event, Updated, Warned
from crewline.model.text import plain
from crewline.model.updating import Merged
from crewline.process.threads import blocking


class NewHead(Record):
    commit: str
    rewritten: dict[str, str] = {}


async def head_without_merge(run: Run, merged: Merged) -> str | None:
    """The branch's new head, if the update is a fast-forward or already merged. Otherwise None."""
    if await blocking(run.repo.contains, merged.head, merged.onto):  # a person has merged it meanwhile
        return merged.head
    return merged.onto if merged.fork == merged.head else None


async def move_to_work(
    at: Cursor, work: Work, merged: Merged, number: int, is_settled: bool, warnings: list[Warned]
) -> None:
    """Move the branch to the update's result. Raises `Overtaken` if it has moved since the merge."""
    run, key = at.run, at.begin("land")

    async def make() -> NewHead:
        run.check_may_continue()
        if commit := await head_without_merge(run, merged):
            return NewHead(commit=commit)
        originals = [] if merged.is_pushed else await blocking(own_commits, run.repo, merged)
        new = await (_rebase(run, work, merged, originals) if originals else _merge_commit(run, work, merged))
        for commit in (merged.head, new.commit):  # the journal and waiting items still name the old commits
            await blocking(run.keep_commit, None, commit)
        return new

    new = await run.ledger.checkpoint(keys.under(key, "commit"), NewHead, make)
    # An earlier update may have moved the base past this one's target.
    base = run.state.base if await blocking(_is_behind_base, run, merged) else merged.onto
    updated = Updated(
        number=number,
        base=base,
        name=merged.name,
        before=merged.head,
        commit=new.commit,
        rewritten=new.rewritten,
        settled=is_settled,
        summary=work.summary,
    )
    events: list[Event] = [updated, *warnings]
    events += [Warned(text=work.waivers.in_use, waiver=True)] if work.waivers.in_use else []
    record = partial(run.ledger.record_together, [e for e in events if e.once not in run.state.happened])
    await move_branch(run, key, (merged.head, new.commit), {}, record)


def _is_behind_base(run: Run, merged: Merged) -> bool:
    return run.repo.contains(run.state.base, merged.onto)


async def _merge_commit(run: Run, work: Work, merged: Merged) -> NewHead:
    subject = f"Merge {merged.name} into {run.branch.name}"
    message = "\n\n".join(filter(None, [subject, plain(work.summary).strip()[:4000]])) + "\n"
    message = defused(message, run.frozen.target) if run.frozen.target else message
    tree = await blocking(run.repo.objects.tree_of, work.commit)
    return NewHead(commit=await commits.lasting_commit(run.repo, tree, [merged.head, merged.onto], message))


async def _rebase(run: Run, work: Work, merged: Merged, originals: list[Original]) -> NewHead:
    trees = await blocking(rebuilt_trees, run.repo, merged, originals, work.commit)
    tip, rewritten = merged.onto, {}
    for each, tree in zip(originals, trees, strict=True):
        tip = await commits.lasting_commit(run.repo, tree, [tip], each.message, each.author)
        rewritten[each.id] = tip
    return NewHead(commit=tip, rewritten=rewritten)
