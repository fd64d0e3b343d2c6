"""Makes each write to a forge happen once.

The intent is recorded first, and the text carries a hidden mark. After a crash or a lost reply, the mark
shows whether the write happened.
"""

import asyncio
from collections.abc import Callable
from functools import partial

from crewline.engine.context import Run
from crewline.forges import text
from crewline.forges.protocol import Forge, ForgeComment, Unclear
from crewline.model import keys
from crewline.model.base import Record, digest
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
    """The hidden mark in a write's text, by which the write can be found again."""
    return digest(run.state.started.workflow, run.id, run.state.started.frozen, key, length=24)


async def write_once(run: Run, key: str, find: ForgeCall, write: ForgeCall) -> Written:
    """Call `write`. If an earlier try may have succeeded, first look for its result with `find`."""

    async def find_or_write() -> Written:
        run.check_may_continue()
        intent = keys.under(key, "intent")
        in_doubt = run.ledger.has(intent)
        run.ledger.mark([intent])
        for _ in range(_TRIES):
            # Look twice: a listing can lag behind a write, and a dead driver's request may be in flight.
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
    """Make a write that is harmless to repeat."""
    await write_once(run, key, lambda: None, write)


async def comment(run: Run, key: str, number: int, own_text: str, agent_text: str = "") -> None:
    """ForgeComment on an issue. `own_text` is crewline's, and `agent_text` is not trusted."""
    forge = run.link.forge
    read, write = partial(forge.comments, number), partial(forge.comment, number)
    await _post_comment(run, key, read, write, own_text, agent_text)


async def comment_on_pull(
    run: Run, key: str, forge: Forge, number: int, own_text: str, agent_text: str
) -> None:
    read, write = partial(forge.pull_comments, number), partial(forge.comment_on_pull, number)
    await _post_comment(run, key, read, write, own_text, agent_text)


async def _post_comment(
    run: Run,
    key: str,
    read: Callable[[], list[ForgeComment]],
    write: Callable[[str], None],
    own_text: str,
    agent_text: str,
) -> None:
    mark = mark_of(run, key)

    def find() -> Written | None:
        return Written() if any(each.body.startswith(text.marker(mark)) for each in read()) else None

    await write_once(run, key, find, lambda: write(text.body(mark, own_text, agent_text, run.frozen.target)))
