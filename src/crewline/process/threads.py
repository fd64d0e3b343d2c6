"""Awaits work that a cancellation must not cut short, such as a blocking call in a thread."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


async def to_the_end(work: Awaitable[T]) -> T:
    """Let `work` finish before a cancellation goes on, so that nothing runs behind a released lock."""
    task = asyncio.ensure_future(work)
    cancelled = False
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            cancelled = True
    if cancelled:
        task.exception()
        raise asyncio.CancelledError
    return task.result()


async def blocking(work: Callable[..., T], *args: object) -> T:
    """Call `work` in a thread. A cancellation waits until the call has returned."""
    return await to_the_end(asyncio.get_running_loop().run_in_executor(None, work, *args))
