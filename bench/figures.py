"""What the timed benchmarks share: their options, their figures, and how those are printed."""

import argparse
import compileall
import math
import os
import platform
import statistics
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import crewline


@dataclass(frozen=True)
class Ratio:
    name: str
    seconds: float
    baseline: float
    target: float | None = None
    """The most that it may be. With none, it is only shown."""
    strictly: bool = False

    @property
    def met(self) -> bool:
        most = (self.target or math.inf) * self.baseline
        return self.seconds < most if self.strictly else self.seconds <= most

    def __str__(self) -> str:
        text = f"{self.name:<50}{self.seconds:8.3f} s /{self.baseline:8.3f} s = "
        text += f"{self.seconds / self.baseline:.3f}"
        return text + (verdict(f"{'< ' * self.strictly}{self.target:g}", self.met) if self.target else "")


@dataclass(frozen=True)
class Bounded:
    """A figure that is no ratio of two times."""

    name: str
    value: float
    unit: str
    least: float = 0
    under: float = math.inf

    @property
    def met(self) -> bool:
        return self.least <= self.value < self.under

    def __str__(self) -> str:
        target = f">= {self.least:g}" if self.least else f"< {self.under:g}"
        return f"{self.name:<50}{self.value:8.4g} {self.unit}{verdict(target, self.met)}"


Figures = Iterable[Ratio | Bounded | str]


def verdict(target: str, met: bool) -> str:
    return f"  target {target}  {'met' if met else 'MISSED'}"


class Options(argparse.Namespace):
    folder: Path
    rounds: int
    scale: float

    def count(self, full: int, least: int = 2) -> int:
        return max(round(full * self.scale), least)

    def medians(self, *measures: Callable[[], float], times: int = 1) -> list[float]:
        """Takes turns, so that a busy moment on the machine weighs on all of them."""
        return medians([measure() for measure in measures] for _ in range(times * self.rounds))


def medians(rows: Iterable[Iterable[float]]) -> list[float]:
    return [statistics.median(column) for column in zip(*rows, strict=True)]


def main(parser: argparse.ArgumentParser, benchmarks: dict[str, Callable[[Options], Figures]]) -> int:
    parser.add_argument("--only", choices=benchmarks, action="append", help="may be repeated")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the sizes: 0.05 for a quick try")
    options = parser.parse_args(namespace=Options())
    if options.rounds < 1 or not options.scale > 0:
        parser.error("--rounds and --scale must be above 0")
    # pip has compiled the baseline's packages, but does not compile an editable install.
    compileall.compile_dir(crewline.__path__[0], quiet=1)
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}", end=", ")
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}", flush=True)
    if options.scale != 1:
        print("The targets are meant for --scale 1.", flush=True)
    met = True
    for name in options.only or benchmarks:
        with tempfile.TemporaryDirectory(prefix="crewline-bench-") as folder:
            options.folder = Path(folder).resolve()
            for figure in benchmarks[name](options):
                print(figure, flush=True)
                met &= isinstance(figure, str) or figure.met
    return 0 if met else 1
