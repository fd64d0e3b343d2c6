"""Runs that earlier releases stored still open, and go on."""

import contextlib
import sqlite3
import subprocess
from pathlib import Path

import pytest

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.slow
def test_a_waiting_run_of_the_first_format_resumes(shop):
    shop.root = shop.folder / "stored"
    shop.git("init", "-q", "-b", "trunk", str(shop.root), cwd=shop.folder)
    history = (STORED / "format-1" / "repository.txt").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], input=history, cwd=shop.root, env=shop.env, check=True)
    shop.git("reset", "-q", "--hard")
    (shop.root / ".git" / "crewline").mkdir()
    with contextlib.closing(sqlite3.connect(shop.root / ".git" / "crewline" / "journal.sqlite")) as journal:
        journal.executescript((STORED / "format-1" / "journal.sql").read_text())

    waiting = shop.status()
    assert waiting.states == {"a": "done", "b": "waiting", "c": "pending", "d": "waiting"}
    shop.says("answer", waiting.run, "b", "Blue")
    shop.says("approve", waiting.run, "d")
    assert shop.resume().item["task"] == "d"
    shop.says("approve", waiting.run)
    done = shop.resume()
    assert (done.state, done.cost_usd, done.task("a")) == ("done", 1.0, waiting.task("a"))
    # Each holds the number of the call that wrote it, so none was made twice.
    assert [shop.read(done.branch, f"{name}.txt") for name in ("a", "half", "b", "c")] == [
        "1",
        "half",
        "2",
        "1",
    ]
