"""The peak memory of a command while it runs."""

import contextlib
import re
import subprocess
import threading
from pathlib import Path

import psutil
from figures import Bounded, Figures

MOST_MB = 250
SAMPLE_S = 0.1


class Peak:
    """In bytes of RSS. The tree's is a sampled sum, which counts a shared page once for each process."""

    def __init__(self) -> None:
        self.own = self.tree = 0

    def watch(self, process: subprocess.Popen) -> None:
        ended = threading.Event()
        sampler = threading.Thread(target=self._sample, args=(psutil.Process(process.pid), ended))
        sampler.start()
        try:
            process.wait()
        finally:
            ended.set()
            sampler.join()

    def _sample(self, top: psutil.Process, ended: threading.Event) -> None:
        known: list[psutil.Process] = []
        while not ended.wait(SAMPLE_S):
            with contextlib.suppress(psutil.Error):
                own, command, children = top.memory_info().rss, top.cmdline(), top.children(recursive=True)
                total = own
                for child in children:
                    with contextlib.suppress(psutil.Error):
                        # For the moment between fork and exec, a child shows its parent's memory.
                        if child in known or child.cmdline() != command:
                            total += child.memory_info().rss
                known = children
                self.own = max(self.own, own, high_water(top.pid))
                self.tree = max(self.tree, self.own, total)

    def figures(self, name: str) -> Figures:
        if not self.own:
            raise SystemExit(f"{name}: the memory could not be read.")
        yield Bounded(f"{name}: crewline's memory", self.own / 1e6, "MB", under=MOST_MB)
        yield Bounded(f"{name}: with all its processes", self.tree / 1e6, "MB", under=MOST_MB)


def high_water(pid: int) -> int:
    """Linux keeps a process's peak, so a spike between two samples is seen."""
    with contextlib.suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) * 1024
    return 0
