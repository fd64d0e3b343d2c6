"""The clock for time limits. It stands still while the machine sleeps or this process is stopped."""

import threading
import time

_TICK_S = 0.2
_LONGEST_GAP_S = 0.5


class _Clock:
    """Counts only the time in which this process runs.

    A thread reads the clock at every tick, so a longer gap between two readings is time in which the process
    did not run. No system clock will do, since each counts the time for which a process is stopped.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: float | None = None
        self._counted = 0.0

    def read(self) -> float:
        with self._lock:
            now = time.monotonic()
            if self._last is None:
                threading.Thread(target=self._tick, daemon=True).start()
            else:
                self._counted += min(now - self._last, _LONGEST_GAP_S)
            self._last = now
            return self._counted

    def _tick(self) -> None:
        never = threading.Event()  # and not `time.sleep`, which tests replace
        while not never.wait(_TICK_S):
            self.read()


_CLOCK = _Clock()


def running_time() -> float:
    """Seconds in which this process ran. As with `time.monotonic`, only a difference has a meaning."""
    return _CLOCK.read()
