"""The run's report on the forge, at its first end and at each later one, as after `add`."""

from dataclasses import replace

from crewline.engine.context import Run
from crewline.engine.forge.pulls import Proposal, announce, open_pull, refresh_pull
from crewline.engine.forge.writes import Written, comment_on_pull
from crewline.model import keys
from crewline.model.base import Record
from crewline.process.threads import blocking

_END = keys.under(keys.FORGE, "end")


class FirstEnd(Record):
    command: int
    """The number of the last command that people had given by then."""


async def _key_of_this_end(run: Run) -> str:
    command = run.ledger.command_taken
    first = FirstEnd(command=0 if run.ledger.has(_END) else command)  # an older version did not record it
    first = await run.ledger.checkpoint(keys.under(_END, "first"), FirstEnd, lambda: first)
    return _END if command == first.command else keys.under(_END, "again", command)


async def report_on_revised(run: Run, number: int, ours: str, report: str) -> None:
    forge = run.link.upstream
    await comment_on_pull(run, await _key_of_this_end(run), forge, number, ours, report)
    announce(run, forge, Written(number=number, url=(await blocking(forge.pull, number)).url), None)


async def propose(run: Run, wanted: Proposal) -> None:
    key, proposed = await _key_of_this_end(run), keys.under(_END, "at", run.queue.head)
    pull = await _open(run, _END, wanted)
    while run.ledger.has(keys.under(_successor(pull), "intent")):
        pull = await _open(run, _successor(pull), wanted)
    if key != _END:
        now, is_said = await blocking(wanted.forge.pull, pull.number), keys.under(key, "successor")
        if now.is_open:
            if not run.ledger.has(is_said):
                await refresh_pull(run, key, pull.number, wanted)
        elif not now.is_merged:
            run.ledger.warn(
                f"{now.url} was closed, so only its branch got the new work. Reopen it to see that."
            )
        elif not run.ledger.has(proposed):
            run.ledger.mark([is_said])
            await _open(run, _successor(pull), wanted)
    run.ledger.mark([proposed])


def _successor(merged: Written) -> str:
    """The key of the pull request for what came after this one was merged."""
    return keys.under(_END, "after", merged.number)


async def _open(run: Run, key: str, wanted: Proposal) -> Written:
    assert run.frozen.target
    default = run.frozen.target.default_branch
    is_in_doubt = wanted.base != default and not run.ledger.has(key)
    if is_in_doubt and wanted.base not in await blocking(run.link.upstream_remote.branches):
        run.ledger.warn(f"{wanted.base} is gone from the forge, so the pull request goes into {default}.")
        wanted = replace(wanted, base=default)
    return await open_pull(run, key, None, wanted)
