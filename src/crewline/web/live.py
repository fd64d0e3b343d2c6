"""Tells open pages, by server-sent events, when there is something new to fetch."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable

from starlette.concurrency import run_in_threadpool

from crewline.model.errors import CrewlineError
from crewline.runs.inbox import waiting
from crewline.runs.project import Project
from crewline.runs.pulse import pulse

_LOOK_S = 0.4
# Pages are also refreshed at these intervals, since a transcript grows, and an item expires, with no event.
_BUSY_S = 1
_IDLE_S = 30


async def changes(project: Project, is_closing: Callable[[], bool]) -> AsyncIterator[str]:
    last, sent_at = None, 0.0
    yield "retry: 1000\n\n"
    try:
        while not is_closing():
            beat = await run_in_threadpool(pulse, project)
            if beat != last or time.monotonic() - sent_at > (_BUSY_S if beat.live_runs else _IDLE_S):
                last, sent_at = beat, time.monotonic()
                yield _message(waiting=len(await run_in_threadpool(waiting, project)))
            await asyncio.sleep(_LOOK_S)
    except (CrewlineError, OSError) as error:
        yield _message(fault=str(error))  # the browser connects again by itself


def _message(**state: object) -> str:
    return f"data: {json.dumps(state)}\n\n"
