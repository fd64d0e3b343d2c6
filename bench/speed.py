"""Measures crewline's own overhead, as ratios from one run. See docs/performance.md.

The agent is a shell script and no model is called. Exits 1 if a target is missed.
"""

import argparse
import compileall
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import crewline

CREWLINE = str(Path(sys.executable).with_name("crewline"))
AGENT = """echo done > "$CREWLINE_TASK.txt"; echo '{"status": "done"}' > "$CREWLINE_RESULT" """


class Project:
    """A throwaway repository with independent tasks, an instant gate and no reviewers."""

    def __init__(self, parent: Path, tasks: int, agent_s: int = 0, parallel: int = 2) -> None:
        home = Path(tempfile.mkdtemp(dir=parent))
        self.root, self.tasks = home / "project", tasks
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"}
        settings = {
            "backends": {"sh": {"kind": "command", "run": f"sleep {agent_s}; {AGENT}" if agent_s else AGENT}},
            "gates": [{"name": "check", "run": "true"}],
            "review": [],
            "parallel": parallel,
        }
        files = {f"tasks/t{number:03}.md": f"# Task {number}\n" for number in range(tasks)}
        for name, text in {**files, ".ai/crewline.yaml": json.dumps(settings)}.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)
        (home / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.com\n")
        for command in (["init"], ["add", "-A"], ["commit", "-m", "Start"]):
            self.seconds("git", *command)

    def _output(self, *command: str) -> str:
        done = subprocess.run(command, cwd=self.root, env=self.env, input="", capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def seconds(self, *command: str) -> float:
        start = time.perf_counter()
        self._output(*command)
        return time.perf_counter() - start

    def run(self) -> float:
        """The whole command's time. A run that lands too little is an error, not a fast run."""
        seconds = self.seconds(CREWLINE, "run", "tasks", "tasks")
        landed = int(self._output("git", "rev-list", "--count", "--branches=crewline/*", "^HEAD"))
        if landed != self.tasks:
            sys.exit(f"{landed} of {self.tasks} tasks landed.")
        return seconds


@dataclass(frozen=True)
class Ratio:
    name: str
    seconds: float
    baseline: float
    target: float

    @property
    def met(self) -> bool:
        return self.seconds <= self.target * self.baseline

    def __str__(self) -> str:
        return (
            f"{self.name:<38}{self.seconds:7.3f} s /{self.baseline:7.3f} s = "
            f"{self.seconds / self.baseline:.2f}  target {self.target:g}  {'met' if self.met else 'MISSED'}"
        )


def medians(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """Takes turns, so that a busy moment on the machine weighs on all of them."""
    samples = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def start_up(folder: Path, rounds: int) -> list[Ratio]:
    project = Project(folder, tasks=20)
    project.run()
    imports, help_, status = medians(
        5 * rounds,
        lambda: project.seconds(sys.executable, "-c", "import typer, rich.console"),
        lambda: project.seconds(CREWLINE, "--help"),
        lambda: project.seconds(CREWLINE, "status"),
    )
    return [Ratio("--help / imports", help_, imports, 2), Ratio("status / imports", status, imports, 5)]


def scale(folder: Path, rounds: int) -> list[Ratio]:
    few, many = medians(rounds, lambda: Project(folder, 20).run(), lambda: Project(folder, 200).run())
    return [Ratio("a task among 200 / among 20", many / 200, few / 20, 1.3)]


def parallel(folder: Path, rounds: int) -> list[Ratio]:
    one, eight = medians(
        rounds,
        lambda: Project(folder, 1, agent_s=5, parallel=8).run(),
        lambda: Project(folder, 8, agent_s=5, parallel=8).run(),
    )
    return [Ratio("8 tasks of 5 s, side by side / 1", eight, one, 1.4)]


BENCHMARKS = {"start-up": start_up, "scale": scale, "parallel": parallel}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=BENCHMARKS)
    parser.add_argument("--rounds", type=int, default=3, help="samples of each run (default: 3)")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    # pip has compiled the baseline's packages, but does not compile an editable install.
    compileall.compile_dir(crewline.__path__[0], quiet=1)
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}", end=", ")
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}", flush=True)
    met = True
    with tempfile.TemporaryDirectory(prefix="crewline-bench-") as folder:
        for name in [options.only] if options.only else BENCHMARKS:
            for ratio in BENCHMARKS[name](Path(folder), options.rounds):
                print(ratio, flush=True)
                met &= ratio.met
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
