"""The peak memory of a command while it runs."""

import contextlib
import re
import subprocess
import threading
from pathlib import Path

import psutil
from figures import Bounded, Figures

MOST_MB = 250
SAMPLE_S = 0.25


class Peak:
    """In bytes. The tree's are sampled sums: RSS counts a shared page for each process, and PSS once."""

    def __init__(self) -> None:
        self.own = self.tree_rss = self.tree_pss = 0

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
                command, children = top.cmdline(), top.children(recursive=True)
                sizes = [top.memory_full_info()]
                for child in children:
                    with contextlib.suppress(psutil.Error):
                        # For the moment between fork and exec, a child shows its parent's memory.
                        if child in known or child.cmdline() != command:
                            sizes.append(child.memory_full_info())
                known = children
                self.own = max(self.own, sizes[0].rss, high_water(top.pid))
                self.tree_rss = max(self.tree_rss, sum(size.rss for size in sizes))
                self.tree_pss = max(self.tree_pss, sum(size.pss for size in sizes))

    def figures(self, name: str) -> Figures:
        if not self.own:
            raise SystemExit(f"{name}: the memory could not be read.")
        yield Bounded(f"{name}: crewline's memory", self.own / 1e6, "MB", under=MOST_MB)
        yield Bounded(f"{name}: with all its processes", self.tree_pss / 1e6, "MB", under=MOST_MB)
        yield f"{name}: their RSS adds up to {self.tree_rss / 1e6:.0f} MB"


def high_water(pid: int) -> int:
    """Linux keeps a process's peak, so a spike between two samples is seen."""
    with contextlib.suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) * 1024
    return 0
