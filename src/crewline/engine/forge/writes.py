"""Each write happens once: its intent is recorded first, and its key can be found again on the forge."""

import asyncio
from collections.abc import Callable

from crewline.engine.run import Run
from crewline.forges import text
from crewline.forges.protocol import Issue, Pull, Unclear
from crewline.model.base import Record, digest
from crewline.model.events import Published, StepFinished
from crewline.process.threads import blocking

_TRIES = 4


class Made(Record):
    number: int = 0
    url: str = ""
    digest: str = ""
    is_ours: bool = True


def key_of(run: Run, step_key: str) -> str:
    return digest(run.started.workflow, run.id, run.started.frozen, step_key, length=24)


async def once(run: Run, key: str, find: Callable[[], Made | None], make: Callable[[], Made | None]) -> Made:
    async def work() -> Made:
        run.go_on()
        in_doubt = f"{key}/intent" in run.ledger.results
        run.ledger.record(StepFinished(key=f"{key}/intent", value=None))
        for _ in range(_TRIES):
            # Twice, since a list can lag behind a write, and a dead driver's request may still be under way.
            for pause_s in (0, run.settings.forge.poll_s) if in_doubt else ():
                await asyncio.sleep(pause_s)
                if found := await blocking(find):
                    return found
            try:
                return await blocking(make) or Made()
            except Unclear as error:
                in_doubt, last = True, error
        raise last

    return await run.ledger.step(key, Made, work)


async def repeatable(run: Run, key: str, write: Callable[[], None]) -> None:
    """For a write that changes nothing the second time."""
    await once(run, key, lambda: None, write)


def made(thing: Issue | Pull) -> Made:
    return Made(number=thing.number, url=thing.url)


async def comment(run: Run, key: str, number: int, ours: str, theirs: str = "") -> None:
    forge, mark = run.link.forge, key_of(run, key)

    def find() -> Made | None:
        return (
            Made()
            if any(each.body.startswith(text.marker(mark)) for each in forge.comments(number))
            else None
        )

    await once(run, key, find, lambda: forge.comment(number, text.body(mark, ours, theirs)))


async def pull_request(
    run: Run, key: str, task: str | None, branches: tuple[str, str], title: str, ours: str, theirs: str
) -> Made:
    """From the first branch into the second."""
    forge, (branch, base) = run.link.forge, branches

    def find() -> Made | None:
        for pull in (each for each in forge.pulls(branch) if each.base_branch == base):
            if (is_ours := pull.body.startswith(text.marker(key_of(run, key)))) or pull.is_open:
                return Made(number=pull.number, url=pull.url, is_ours=is_ours)
        return None

    def make() -> Made:
        body = text.body(key_of(run, key), ours, theirs)
        return find() or made(forge.create_pull(branch, base, text.title(title), body))

    pull = await once(run, key, find, make)
    if not pull.is_ours:  # a person opened it first
        await comment(run, f"{key}/comment", pull.number, ours, theirs)
    run.ledger.record(Published(what="pull request", number=pull.number, url=pull.url, task=task))
    return pull
