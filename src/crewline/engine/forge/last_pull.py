"""Publishes the run's report on the forge when the run ends, and again each time a reopened run ends."""

from dataclasses import replace

from crewline.engine.context import Run
from crewline.engine.forge.pulls import PullSpec, announce, open_pull, refresh_pull
from crewline.engine.forge.writes import Written, comment_on_pull
from crewline.model import keys
from crewline.model.base import Record
from crewline.process.threads import blocking

_END = keys.under(keys.FORGE, "end")


class FirstEnd(Record):
    command: int
    """The number of the last steering command when the run first ended."""


async def _key_of_this_end(run: Run) -> str:
    command = run.ledger.command_seen
    first = FirstEnd(command=0 if run.ledger.has(_END) else command)  # early releases did not record it
    first = await run.ledger.checkpoint(keys.under(_END, "first"), FirstEnd, lambda: first)
    return _END if command == first.command else keys.under(_END, "again", command)


async def report_on_revised(run: Run, number: int, own_text: str, report: str) -> None:
    """Comment on the pull request whose review comments the run has addressed."""
    forge = run.link.upstream
    await comment_on_pull(run, await _key_of_this_end(run), forge, number, own_text, report)
    announce(run, forge, Written(number=number, url=(await blocking(forge.pull, number)).url), None)


async def propose(run: Run, wanted: PullSpec) -> None:
    """Open the run's pull request. For a reopened run, update it, or open another if it was merged."""
    key, proposed = await _key_of_this_end(run), keys.under(_END, "at", run.queue.head)
    pull = await _open(run, _END, wanted)
    while run.ledger.has(keys.under(_successor(pull), "intent")):
        pull = await _open(run, _successor(pull), wanted)
    if key != _END:
        current = await blocking(wanted.forge.pull, pull.number)
        opened_successor = keys.under(key, "successor")
        if current.is_open:
            if not run.ledger.has(opened_successor):
                await refresh_pull(run, key, pull.number, wanted)
        elif not current.is_merged:
            run.ledger.warn(
                f"{current.url} was closed, so the new work was only pushed to its branch. "
                "Reopen it to see the new work."
            )
        elif not run.ledger.has(proposed):
            run.ledger.mark([opened_successor])
            await _open(run, _successor(pull), wanted)
    run.ledger.mark([proposed])


def _successor(merged: Written) -> str:
    """The key of the pull request for the work that came after this one was merged."""
    return keys.under(_END, "after", merged.number)


async def _open(run: Run, key: str, wanted: PullSpec) -> Written:
    assert run.frozen.target
    default = run.frozen.target.default_branch
    may_be_gone = wanted.base != default and not run.ledger.has(key)
    if may_be_gone and wanted.base not in await blocking(run.link.upstream_remote.branches):
        run.ledger.warn(f"{wanted.base} is gone from the forge, so the pull request goes into {default}.")
        wanted = replace(wanted, base=default)
    return await open_pull(run, key, None, wanted)
