"""Awaits work that a cancellation must not cut short, such as a blocking call in a thread."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


async def to_the_end(work: Awaitable[T]) -> T:
    """Await `work`, and delay any cancellation until it has finished.

    Otherwise the work could still be running after its caller has released a lock.
    """
    task = asyncio.ensure_future(work)
    cancelled = False
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            cancelled = True
    if cancelled:
        task.exception()  # marks any error as seen, so that asyncio does not log it
        raise asyncio.CancelledError
    return task.result()


async def blocking(work: Callable[..., T], *args: object) -> T:
    """Call `work` in a thread. A cancellation waits until the call has returned."""
    return await to_the_end(asyncio.get_running_loop().run_in_executor(None, work, *args))
