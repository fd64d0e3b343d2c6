"""Plays generated workflows against the engine's invariants. The parts are in tests/generated/.

python bench/generated.py                 5,000 seeds
python bench/generated.py --show 1234     one seed's workflows, and all that happened in its two plays
"""

import argparse
import os
import sys
import textwrap
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from generated.account import account, counts
from generated.cases import generate
from generated.invariants import breaches
from generated.play import play_twice
from generated.repository import repository

SEEDS_PER_REPOSITORY = 50


def play_all(seeds: range) -> tuple[dict[int, list[str]], Counter[tuple[str, str]]]:
    failed, seen = {}, Counter()
    with repository() as made:
        for seed in seeds:
            plays = play_twice(made, generate(seed))
            seen += counts(*plays)
            if found := breaches(*plays):
                failed[seed] = found
    return failed, seen


def show(seed: int) -> bool:
    with repository() as made:
        plays = play_twice(made, generate(seed))
        found = breaches(*plays)
        print(account(*plays), *found or ["All invariants hold."], sep="\n")
    return not found


def survey(seeds: range, jobs: int) -> bool:
    began, failures, seen = time.monotonic(), 0, Counter()
    parts = [seeds[at : at + SEEDS_PER_REPOSITORY] for at in range(0, len(seeds), SEEDS_PER_REPOSITORY)]
    with ProcessPoolExecutor(jobs) as pool:
        for failed, more in pool.map(play_all, parts):
            failures += len(failed)
            seen += more
            for seed, found in failed.items():
                lines = found[0].strip().splitlines()
                print(f"seed {seed}: {lines[0]:.250}", *lines[1:][-1:], flush=True)
    for topic in sorted({topic for topic, _ in seen}):
        named = sorted((name, count) for (of, name), count in seen.items() if of == topic)
        text = f"{topic}: " + "; ".join(f"{name} {count:,}" for name, count in named)
        print(textwrap.fill(text, 110, subsequent_indent="    "))
    print(f"{len(seeds) - failures:,} of {len(seeds):,} seeds passed, in {time.monotonic() - began:.0f} s.")
    return not failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=5000, help="how many to play")
    parser.add_argument("--first", type=int, default=0, help="the seed to begin with")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many processes play them")
    parser.add_argument("--show", type=int, metavar="SEED", help="play this one alone, and tell all of it")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.seeds)
    sys.exit(0 if (survey(seeds, options.jobs) if options.show is None else show(options.show)) else 1)


if __name__ == "__main__":
    main()
