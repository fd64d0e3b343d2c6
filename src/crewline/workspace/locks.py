"""Locks that the system releases when their holder dies."""

from pathlib import Path

from filelock import FileLock, Timeout


def try_lock(file: Path, wait_s: float = 0) -> FileLock | None:
    file.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(file, thread_local=False)
    try:
        lock.acquire(timeout=wait_s)
    except Timeout:
        return None
    return lock
