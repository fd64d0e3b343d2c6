"""Each write happens once: its intent is recorded first, and its mark can be found again on the forge."""

import asyncio
from collections.abc import Callable

from crewline.engine.context import Run
from crewline.forges import text
from crewline.forges.protocol import Unclear
from crewline.model import keys
from crewline.model.base import Record, digest
from crewline.model.events import Published, StepFinished
from crewline.process.threads import blocking

_TRIES = 4


class Written(Record):
    """An issue, a pull request or a comment on the forge."""

    number: int = 0
    url: str = ""
    digest: str = ""
    is_ours: bool = True


ForgeCall = Callable[[], Written | None]


def mark_of(run: Run, key: str) -> str:
    """What a write's text holds, so that it can be found again."""
    return digest(run.state.started.workflow, run.id, run.state.started.frozen, key, length=24)


async def write_once(run: Run, key: str, find: ForgeCall, write: ForgeCall) -> Written:
    async def find_or_write() -> Written:
        run.check_may_go_on()
        intent = keys.under(key, "intent")
        in_doubt = run.ledger.has(intent)
        run.ledger.record(StepFinished(key=intent, value=None))
        for _ in range(_TRIES):
            # Twice, since a list can lag behind a write, and a dead driver's request may still be under way.
            for pause_s in (0, run.settings.forge.poll_s) if in_doubt else ():
                await asyncio.sleep(pause_s)
                if found := await blocking(find):
                    return found
            try:
                return await blocking(write) or Written()
            except Unclear as error:
                in_doubt, last = True, error
        raise last

    return await run.ledger.checkpoint(key, Written, find_or_write)


async def write_repeatable(run: Run, key: str, write: Callable[[], None]) -> None:
    """For a write that changes nothing the second time."""
    await write_once(run, key, lambda: None, write)


async def comment(
    run: Run, key: str, number: int, ours: str, theirs: str = "", *, on_pull: bool = False
) -> None:
    """`ours` is crewline's own text, and `theirs` an agent's."""
    forge, mark = run.link.forge, mark_of(run, key)
    read, write = (forge.pull_comments, forge.comment_on_pull) if on_pull else (forge.comments, forge.comment)

    def find() -> Written | None:
        is_there = any(each.body.startswith(text.marker(mark)) for each in read(number))
        return Written() if is_there else None

    await write_once(run, key, find, lambda: write(number, text.body(mark, ours, theirs)))


async def pull_request(
    run: Run, key: str, task: str | None, branches: tuple[str, str], title: str, ours: str, theirs: str
) -> Written:
    """Open a pull request from the first branch into the second."""
    forge, (branch, base), mark = run.link.forge, branches, mark_of(run, key)

    def find() -> Written | None:
        for pull in (each for each in forge.pulls(branch) if each.base_branch == base):
            is_ours = pull.body.startswith(text.marker(mark))
            if is_ours or pull.is_open:
                return Written(number=pull.number, url=pull.url, is_ours=is_ours)
        return None

    def create() -> Written:
        pull = forge.create_pull(branch, base, text.title(title), text.body(mark, ours, theirs))
        return Written(number=pull.number, url=pull.url)

    pull = await write_once(run, key, find, lambda: find() or create())
    if not pull.is_ours:  # a person opened it first
        await comment(run, keys.under(key, "comment"), pull.number, ours, theirs, on_pull=True)
    run.ledger.record(Published(what="pull request", number=pull.number, url=pull.url, task=task))
    return pull
