"""Measures crewline's own overhead, as ratios from one run. See docs/performance.md.

The agent is a shell script and no model is called. Exits 1 if a target is missed.
"""

import argparse
import sys
from pathlib import Path

from cost import cost
from figures import Figures, Options, Ratio, main
from large_repository import workspace
from project import CREWLINE, Project
from scale import flood, scale
from schedule import schedule


def start_up(options: Options) -> Figures:
    project = Project(options.folder, options.count(20))
    project.run()
    imports, help_, status = options.medians(
        lambda: project.seconds(sys.executable, "-c", "import typer, rich.console"),
        lambda: project.seconds(CREWLINE, "--help"),
        lambda: project.seconds(CREWLINE, "status"),
        times=5,
    )
    return [Ratio("--help / imports", help_, imports, 2), Ratio("status / imports", status, imports, 3)]


def parallel(options: Options) -> Figures:
    seconds = f"{5 * options.scale:g}"
    one, eight = options.medians(
        lambda: Project(options.folder, 1, f"sleep {seconds}", parallel=8).run(),
        lambda: Project(options.folder, 8, f"sleep {seconds}", parallel=8).run(),
    )
    return [Ratio(f"8 tasks of {seconds} s, side by side / 1", eight, one, 1.4)]


BENCHMARKS = {
    "start-up": start_up,
    "parallel": parallel,
    "schedule": schedule,
    "cost": cost,
    "scale": scale,
    "flood": flood,
    "workspace": workspace,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="samples of each run (default: 3)")
    parser.add_argument("--seed", type=int, default=1, help="of the graphs in `schedule` (default: 1)")
    parser.add_argument(
        "--floor",
        type=Path,
        default=Path(__file__).with_name("floor.sh"),
        metavar="SCRIPT",
        help="a shell script that does the git work of N tasks, for `cost` (default: bench/floor.sh)",
    )
    parser.add_argument("--no-ralphy", action="store_true", help="leave ralphy out of `cost`")
    sys.exit(main(parser, BENCHMARKS))
