"""However a run is stopped, its processes go, its work stays, and nothing is done twice."""

import os
import random
import signal
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing, suppress

import psutil
import pytest
from harness import until

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("how", ["cancel", "SIGINT", "SIGTERM", "SIGKILL"])
def test_the_agents_whole_tree_ends_and_the_users_program_lives(shop, how):
    stubborn = f"setsid env -i sh -c 'trap \"\" TERM; echo $$ > {shop.stage}/pid; exec sleep 600' & sleep 600"
    shop.settings(limits={"fix_rounds": 0})
    shop.script("developer", fix=[{"write": {"half.txt": "half"}, "sh": stubborn}])
    with subprocess.Popen(["sleep", "600"]) as theirs:
        try:
            with shop.driving("run", "fix", "Build it") as driver:
                pid = until(lambda: (shop.stage / "pid").exists() and (shop.stage / "pid").read_text())
                grandchild = psutil.Process(int(pid))
                shop.says("cancel") if how == "cancel" else os.killpg(driver.pid, getattr(signal, how))
            until(lambda: gone(grandchild) and not shop.processes(), 15)
            assert theirs.poll() is None
        finally:
            theirs.kill()
    assert driver.returncode == {"cancel": 1, "SIGKILL": -9}.get(how, 130)
    assert shop.status().state == ("cancelled" if how == "cancel" else "interrupted")
    shop.script("developer")
    assert shop.resume().state == ("cancelled" if how == "cancel" else "done")  # so it cost no round
    kept = shop.git("for-each-ref", "--format=%(refname)", "refs/crewline").split()
    assert any("half.txt" in shop.files(ref) for ref in kept)


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.end_to_end
def test_a_call_that_ends_while_its_driver_is_frozen_is_adopted(shop):
    shop.script("developer", fix=[{"sh": f"until [ -e {shop.stage}/go ]; do sleep 0.05; done; touch a.txt"}])
    with shop.driving("run", "fix", "Build it") as driver:
        until(shop.calls)
        driver.send_signal(signal.SIGSTOP)
        (shop.stage / "go").touch()
        until(lambda: shop.calls(log="finished"))
        driver.kill()
    run = shop.resume()
    assert (run.code, len(shop.calls())) == (0, 1)
    assert "a.txt" in shop.files(run.branch)


def eventful(shop):
    """Four tasks with a false done, a finding and a dependency: 5 files, whatever the timing."""
    shop.settings(review=["code-reviewer"])
    shop.tasks(a=[], b=[], c=["a", "b"], d=[])
    # A call that is killed just before its result keeps its work and is made again, so a move may run twice.
    shop.script(
        "developer",
        a=[{"write": {"broken": ""}}, {"sh": "rm -f broken; echo a > a.txt"}],
        b=[{"sh": "echo first > b.txt"}, {"sh": "grep -q second b.txt || echo second >> b.txt"}],
        c=[{"sh": "cat a.txt b.txt > c.txt"}],
    )
    finding = {"verdict": "revise", "findings": [{"severity": "major", "message": "More"}]}
    shop.script("code-reviewer", b=[{"result": finding}, {}])


def events(shop):
    file = shop.root / ".git" / "crewline" / "journal.sqlite"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as db:
        return db.execute("SELECT count(*) FROM events WHERE type NOT LIKE 'drive%'").fetchone()[0]
    return 0


@pytest.mark.parametrize("seed", range(6))
def test_kill_9_at_five_seeded_points_changes_nothing(shop, seed):
    """A point is a number of events in the journal, and a delay that lands between two of them."""
    eventful(shop)
    rng, command = random.Random(seed), ("run", "tasks", "tasks")
    for point in sorted(rng.sample(range(1, 70), 5)):
        with shop.driving(*command) as driver:
            before = events(shop)
            until(lambda: events(shop) >= max(point, before + 1))  # noqa: B023
            time.sleep(rng.uniform(0, 0.04))
            assert driver.poll() is None
            rng.choice([os.kill, os.killpg])(driver.pid, signal.SIGKILL)
        until(lambda: not shop.processes(), 15)
        command = ("resume",)
    run = shop.resume()
    assert (run.code, sorted(shop.landed(run))) == (0, [f"Build {id_}" for id_ in "abcd"])
    made = {
        name: shop.read(run.branch, name)
        for name in shop.git("diff", "--name-only", "HEAD", run.branch).split()
    }
    marks = {f"tasks/{id_}.md" for id_ in "abcd"}
    assert all("status: done" in made.pop(name) for name in marks)
    assert made == {"a.txt": "a", "b.txt": "first\nsecond", "c.txt": "a\nfirst\nsecond", "d.txt": "d"}
    finished = Counter((call["role"], call["task"], call["attempt"]) for call in shop.calls(log="finished"))
    assert (len(finished), max(finished.values())) == (11, 1)
    assert not shop.processes()
