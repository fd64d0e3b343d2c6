"""Runs tasks on workers that share only PostgreSQL and a git remote. See docs/performance.md.

The agent is a shell script and no model is called. Exits 1 if a check fails or a target is missed.
"""

import argparse
import random
import shlex
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from figures import Bounded, Figures, Options, main
from fleet import Fleet
from project import Project

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from postgres import Postgres

WORKERS = 3
SLOTS = 2
# More tasks are open than the workers can take, so that the workers set the pace.
PARALLEL = 2 * WORKERS * SLOTS
MISHAPS = ("kill", "freeze", "restart")


def mishaps(seed: int) -> Iterator[tuple[float, str, int, float]]:
    """For ever: the seconds before one, its kind, its worker, and for how many leases a freeze lasts."""
    chance = random.Random(seed)
    while True:
        for kind in chance.sample(MISHAPS, len(MISHAPS)):
            yield chance.uniform(1, 5), kind, chance.randrange(WORKERS), chance.uniform(1.5, 2.5)


def chaos_once(options: Options, postgres: Postgres, seed: int) -> str:
    starts, seen = options.folder / f"starts-{seed}", Counter()
    # With no sandbox, since the agent keeps its log outside the workspace.
    agent = f'echo "$CREWLINE_TASK" >> {shlex.quote(str(starts))}; sleep 1'
    project = Project(options.folder, options.count(200, least=40), agent, parallel=PARALLEL, sandbox="none")

    def disturb(driver: subprocess.Popen) -> None:
        fleet.wait(driver, until=starts.exists)
        for pause, kind, number, leases in mishaps(seed):
            due = time.monotonic() + pause
            if not fleet.wait(driver, until=lambda due=due: time.monotonic() > due):
                return
            seen[kind] += 1
            if kind == "restart":
                postgres.restart()
            elif kind == "freeze":
                fleet.workers[number].freeze(leases * options.lease)
            else:
                fleet.workers[number].kill()
                fleet.workers[number].start()

    flags = ("--slots", str(SLOTS), "--lease", str(options.lease))
    with Fleet(project, postgres.database(), WORKERS, flags, options.timeout) as fleet:
        seconds = fleet.run(disturb)
    if spared := [kind for kind in MISHAPS if not seen[kind]]:
        sys.exit(f"The run ended before any {' or '.join(spared)}. Give a larger --scale.")
    calls = starts.read_text().split()
    return (
        f"seed {seed}: each of {len(project.tasks)} tasks landed once, in {seconds:.0f} s, through "
        f"{seen['kill']} kills, {seen['freeze']} freezes and {seen['restart']} restarts of PostgreSQL. "
        f"Repeated agent calls: {len(calls) - len(set(calls))}."
    )


def chaos(options: Options) -> Figures:
    with Postgres(options.folder) as postgres:
        for seed in range(options.seed, options.seed + options.rounds):
            yield chaos_once(options, postgres, seed)


def speed_up(options: Options) -> Figures:
    tasks, seconds = options.count(48, least=WORKERS * SLOTS), f"{10 * options.scale:g}"

    def run(workers: int) -> float:
        project = Project(options.folder, tasks, f"sleep {seconds}", parallel=PARALLEL)
        with Fleet(project, postgres.database(), workers, ("--slots", str(SLOTS)), options.timeout) as fleet:
            return fleet.run(fleet.wait)

    with Postgres(options.folder) as postgres:
        one, three = options.medians(lambda: run(1), lambda: run(WORKERS))
    yield f"{tasks} tasks of {seconds} s, {SLOTS} slots each: {one:.1f} s on one worker, {three:.1f} s on all"
    yield Bounded(f"the speed of {WORKERS} workers / of one", one / three, "times", least=2.5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rounds", type=int, default=1, help="in `chaos`, each has the next seed (default: 1)"
    )
    parser.add_argument("--seed", type=int, default=1, help="of the mishaps in `chaos` (default: 1)")
    parser.add_argument("--lease", type=int, default=5, help="the workers' lease in `chaos` (default: 5 s)")
    parser.add_argument("--timeout", type=float, default=900, help="when a run has hung (default: 900 s)")
    sys.exit(main(parser, {"chaos": chaos, "speed-up": speed_up}))
