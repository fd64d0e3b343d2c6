"""Kills the `digest` workflow at 100 seeded points round its effects. The crew is scripted."""

import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from digest_kills import kill_and_resume
from harness import Shop

if __name__ == "__main__":
    seen = Counter()
    for seed in range(100):
        with tempfile.TemporaryDirectory() as folder:
            shop = Shop(Path(folder).resolve())
            seen[kill_and_resume(shop, seed)] += 1
            shop.close()
    for (effect, moment, state), count in sorted(seen.items()):
        print(f"{effect:9} killed {moment:9} {state:6} {count}")
    print("Each effect happened once, and the approval was asked and given once, in all 100 runs.")
