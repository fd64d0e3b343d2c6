"""Times a review's first screen in Chromium, for 2 files and for 200. Exits 1 if the ratio is over 2."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from board import browsing, serving
from harness import Shop

# Code is on the screen, and a frame with it has been drawn.
DRAWN = """() => new Promise((done, fail) => {
  const top = document.querySelector('[data-line]').getBoundingClientRect().top;
  top < innerHeight ? requestAnimationFrame(() => setTimeout(done)) : fail(new Error('no code is in view'));
})"""


def landed(shop: Shop, files: int) -> str:
    """A run that adds that many files of 100 lines."""
    module = "".join(f'def price_{n}(count):\n    return count * {n} + len("tax")\n' for n in range(50))
    shop.script("developer", fix=[{"write": {f"shop/part_{n}.py": module for n in range(files)}}])
    outcome = shop.run("fix", "Add prices")
    assert outcome.state == "done", outcome
    return outcome.run


def seconds(page, address: str) -> float:
    page.goto("about:blank")
    started = time.perf_counter()
    page.goto(address)
    page.evaluate(DRAWN)
    return time.perf_counter() - started


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as top:
        shop = Shop(Path(top).resolve())
        runs = [landed(shop, files) for files in (2, 200)]
        with serving(shop) as address, browsing(viewport={"width": 1280, "height": 900}) as page:
            pages = [address.replace("/?", f"/review?run={run}&") for run in runs]
            pairs = [[seconds(page, each) for each in pages] for _ in range(15)]
    small, large = map(statistics.median, zip(*pairs, strict=True))
    print(f"200 lines {small * 1000:.0f} ms, 20,000 lines {large * 1000:.0f} ms, ratio {large / small:.2f}")
    sys.exit(large > 2 * small)
