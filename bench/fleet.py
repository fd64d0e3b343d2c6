"""A driver and its workers, each with a clone and a HOME of its own, round one bare remote."""

import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from project import CREWLINE, Place, Project, Watcher

READY_S = 120


class Worker(Place):
    def __init__(self, parent: Path, origin: str, url: str, flags: tuple[str, ...]) -> None:
        super().__init__(parent)
        self.git("clone", "-q", "--no-local", origin, ".")
        self.env["CREWLINE_DATABASE_URL"] = url
        self.log = self.home / "worker.log"
        self.log.touch()
        self._command = (CREWLINE, "worker", *flags)
        self._process: subprocess.Popen | None = None
        self._frozen_until: float | None = None

    def start(self) -> None:
        """Returns when it takes jobs."""
        before, deadline = self.log.stat().st_size, time.monotonic() + READY_S
        with self.log.open("a") as log:
            self._process = subprocess.Popen(
                self._command, cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        while not re.search(rb"(?i)\bready\b", self.log.read_bytes()[before:]):
            self.tend()
            if time.monotonic() > deadline:
                sys.exit(f"A worker was not ready after {READY_S} s.")
            time.sleep(0.05)

    def freeze(self, seconds: float) -> None:
        """Its agents go on, so it wakes up to results that are no longer its to give."""
        self._process.send_signal(signal.SIGSTOP)
        self._frozen_until = max(self._frozen_until or 0, time.monotonic() + seconds)

    def tend(self) -> None:
        """Ends a freeze that is due. A worker must outlive whatever happens to the others."""
        if (code := self._process.poll()) is not None:
            sys.exit(f"A worker exited by itself, with {code}.")
        if self._frozen_until and time.monotonic() > self._frozen_until:
            self._frozen_until = None
            self._process.send_signal(signal.SIGCONT)

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
        self._frozen_until = None


class Fleet:
    """Inside its block the workers are ready. If the block fails, their logs are shown."""

    def __init__(
        self, driver: Project, url: str, workers: int, flags: tuple[str, ...], timeout: float
    ) -> None:
        self._driver, self._timeout = driver, timeout
        parent, origin = driver.home.parent, f"{driver.home}-origin.git"
        driver.git("init", "-q", "--bare", "-b", "main", origin)
        driver.git("remote", "add", "origin", origin)
        driver.git("push", "-q", "-u", "origin", "main")
        driver.env["CREWLINE_DATABASE_URL"] = url
        self.workers = [Worker(parent, origin, url, flags) for _ in range(workers)]

    def __enter__(self) -> "Fleet":
        try:
            for worker in self.workers:
                worker.start()
        except BaseException as error:
            self.__exit__(type(error))
            raise
        return self

    def __exit__(self, failure: type | None, *_: object) -> None:
        for number, worker in enumerate(self.workers):
            worker.kill()
            if failure:
                print(f"Worker {number}:\n{worker.log.read_text(errors='replace')[-3000:]}", file=sys.stderr)

    def run(self, watch: Watcher) -> float:
        """The driver's time, once every task has landed once, both here and on the remote."""
        driver, self._deadline = self._driver, time.monotonic() + self._timeout
        seconds = driver.run(watch)
        if driver.outcome["state"] != "done":
            sys.exit(f"The run is {driver.outcome['state']}.")
        ref = f"refs/heads/{driver.outcome['branch']}"
        local, remote = (
            driver.git("rev-parse", ref),
            driver.git("ls-remote", "origin", ref).partition("\t")[0],
        )
        if local != remote:
            sys.exit(f"{ref} is {local} for the driver, and {remote or 'missing'} on the remote.")
        return seconds

    def wait(self, driver: subprocess.Popen, until: Callable[[], bool] = lambda: False) -> bool:
        """False if the driver ended first."""
        while driver.poll() is None:
            for worker in self.workers:
                worker.tend()
            if time.monotonic() > self._deadline:
                sys.exit(f"The run had not ended after {self._timeout:g} s.")
            if until():
                return True
            time.sleep(0.05)
        return False
