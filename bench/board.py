"""Times the board's inbox with 10 and with 1,000 stored runs. Exits 1 if the ratio is over 2."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx

from crewline.journal.journal import Journal

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from board import serving
from harness import Shop


def stored(folder: Path, count: int) -> Shop:
    """Copies of a real run that ended, and of one that waits: three of those wait, at either size."""
    shop = Shop(folder)
    done = shop.run("fix", "Add a file").run
    shop.script(
        "developer", fix=[{"write": {"a": "a"}, "result": {"status": "blocked", "question": "Which?"}}]
    )
    waiting = shop.run("fix", "Add another").run
    journal = Journal(shop.root / ".git" / "crewline")
    for number in range(count - 2):
        journal.create(
            f"copy{number}", None, *(each.event for each in journal.read(waiting if number < 2 else done))
        )
    return shop


def seconds(client: httpx.Client, address: str) -> float:
    started = time.perf_counter()
    assert client.get(address).text.count("Which?") == 3
    return time.perf_counter() - started


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as top, httpx.Client(trust_env=False) as client:
        few, many = (stored(Path(top, str(count)).resolve(), count) for count in (10, 1000))
        with serving(few) as first, serving(many) as second:
            pairs = [(seconds(client, first), seconds(client, second)) for _ in range(40)]
    small, large = map(statistics.median, zip(*pairs, strict=True))
    print(f"10 runs {small * 1000:.1f} ms, 1,000 runs {large * 1000:.1f} ms, ratio {large / small:.2f}")
    sys.exit(large > 2 * small)
