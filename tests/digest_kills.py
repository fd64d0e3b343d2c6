"""Kills the `digest` workflow round its effects, for a test and for bench/effects.py."""

import random
import sqlite3
import time
from contextlib import closing
from importlib.resources import files

from harness import until

EFFECTS = ("publish", "announce")
MOMENTS = ("before", "entering", "leaving", "after")


def kill_and_resume(shop, seed):
    """Gives where it was killed, and how that effect was settled."""
    chance, stage = random.Random(seed), shop.stage
    effect, moment = EFFECTS[seed % 2], MOMENTS[seed // 2 % 4]
    # The real workflow, with marks round each effect. The pauses give the kill room to land.
    text = files("crewline.builtin").joinpath("workflows", "digest.yaml").read_text()
    for name, what in zip(EFFECTS, ("page", "line"), strict=True):
        real = f'"$CREWLINE_PYTHON" -I -X utf8 -m crewline.builtin.shelf add {what}'
        marks = (f"touch {stage}/{name}-entering; sleep 0.1; ", f"; touch {stage}/{name}-leaving; sleep 0.1")
        assert real in text
        text = text.replace(real, real.join(marks))
    shop.write({".ai/workflows/digest.yaml": text})
    for role in ("researcher", "fact-checker", "digest-writer"):
        shop.script(role, {"": [{"result": {"text": f"# By {role}"}}]})
    run = shop.run("digest", "Tea").run
    shop.says("approve", run)

    def count(where):
        with closing(sqlite3.connect(shop.root / ".git/crewline/journal.sqlite")) as journal:
            return journal.execute(f"SELECT count(*) FROM events WHERE {where}").fetchone()[0]

    def reached():
        if moment == "before":
            return count("type = 'drive_started'") == 2 and count("type = 'effected'") >= EFFECTS.index(
                effect
            )
        return (stage / f"{effect}-{'leaving' if moment == 'after' else moment}").exists()

    with shop.driving("resume", run) as driver:
        until(reached)
        time.sleep(chance.uniform(0.1, 0.15) if moment == "after" else chance.uniform(0, 0.1) ** 2 * 10)
        driver.kill()
    written = [page.stat().st_mtime_ns for page in (shop.home / "digests").glob("*.md")]
    done = shop.resume()
    pages = list((shop.home / "digests").glob("*.md"))
    assert done.state == "done", done
    assert [page.read_text() for page in pages] == ["# By digest-writer"]
    assert len((shop.home / "digests" / "index.txt").read_text().splitlines()) == 1
    assert (count("type = 'asked'"), count("type = 'decided'"), len(shop.calls())) == (1, 1, 4)
    # A page that is written again keeps its name, but not its time.
    assert written in ([], [page.stat().st_mtime_ns for page in pages])
    return effect, moment, next(each["state"] for each in done.effects if each["step"] == effect)
