"""Locks that the system releases when their holder dies."""

import contextlib
import sys
from collections.abc import AsyncIterator
from pathlib import Path

from filelock import FileLock, Timeout


def try_lock(file: Path, wait_s: float = 0) -> FileLock | None:
    lock = FileLock(file, thread_local=False)
    try:
        lock.acquire(timeout=wait_s)
    except Timeout:
        return None
    return lock


def first_free(folder: Path, most: int = sys.maxsize) -> tuple[int, FileLock] | None:
    """Take the first free one of `most` numbered locks. Gives its number and the lock, or None."""
    for number in range(most):
        if lock := try_lock(folder / f"{number}.lock"):
            return number, lock
    return None


@contextlib.asynccontextmanager
async def at_most(most: int | None, folder: Path) -> AsyncIterator[None]:
    """Wait until fewer than `most` holders are inside, across processes too. None sets no limit."""
    import asyncio  # here, since commands that only read the journal take locks too

    held = None
    while most and not (held := first_free(folder, most)):
        await asyncio.sleep(0.05)
    try:
        yield
    finally:
        if held:
            held[1].release()
