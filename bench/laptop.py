"""Runs while a scripted user commits, rebases, prunes, resets, renames and fills a disk. See laptop.md.

python bench/laptop.py [--runs 200] [--first 0] [--processes 2]
"""

import argparse
import contextlib
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from harness import Shop

ACTS = ("commit", "commit_on_branch", "rebase", "rebase_and_stop", "prune", "reset", "rename")
ACTS += ("fill_state", "fill_repository")
TASKS = {"a": [], "b": [], "c": ["a"]}
MOST_STOPS = 8


class Scene:
    """One run, and its user."""

    def __init__(self, seed, folder):
        self.random, self.done, self.stops, self.places = random.Random(seed), [], [], []
        self.disks = {"state": folder / "state", "repository": folder / "repository"}
        for disk in self.disks.values():
            disk.mkdir()
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "small", disk], check=True)
        shop = self.shop = Shop(folder / "user", in_process=True)
        shop.root = Path(shutil.move(shop.root, self.disks["repository"] / "shop"))
        shop.env["XDG_STATE_HOME"] = str(self.disks["state"])
        if seed % 2:  # as on a laptop with one disk
            shop.env["TMPDIR"] = str(self.disks["state"])
        self.ticks, self.last_gate, self.idle = (shop.stage / name for name in ("ticks", "last", "idle"))
        self.ticks.touch()
        # The last gate waits for the user, so that every act falls within the run.
        last = f"touch {self.last_gate}; until test -e {self.idle}; do sleep 0.02; done"
        gate = (
            f"echo >> {self.ticks}; sleep 0.05; head -c 99999 /dev/zero > out.ignored && git log -1 && "
            f'if test -z "$CREWLINE_TASK" -a -e b.txt -a -e c.txt; then {last}; fi'
        )
        shop.settings(gates=[{"name": "check", "run": gate}], parallel=self.random.choice([1, 2]))
        work = f"echo >> {self.ticks}; sleep 0.05"
        shop.script("developer", {id_: [{"write": {f"{id_}.txt": id_ * 9999}, "sh": work}] for id_ in TASKS})
        shop.tasks(**TASKS)
        self.base = shop.git("rev-parse", "HEAD")
        count = self.random.randint(1, 3)
        moments = sorted(self.random.randint(1, 7) for _ in range(count))
        self.plan = [(at, self.random.choice(ACTS), self.random.random()) for at in moments]

    def play(self):
        command = ("run", "tasks", "tasks")
        while True:
            log = self.shop.folder / f"drive-{len(self.stops)}.log"
            self.driver = self.shop.start(command, self.shop.env, log)
            try:
                self.act()
                code = self.driver.wait(120)
            finally:
                self.driver.kill()
            assert "hit a bug" not in log.read_text() and "Traceback" not in log.read_text(), log.read_text()
            status = self.status(log)
            if status["state"] == "done":
                assert code == 0, log.read_text()
                return self.check(status)
            assert code and status["state"] in ("waiting", "interrupted"), log.read_text()
            assert len(self.stops) < MOST_STOPS, log.read_text()
            items = [item["text"] for item in status["waiting"]]
            self.stops.append(self.heed("\n".join(items) or " ".join(log.read_text().split()[-120:])))
            command = ("resume",)

    def status(self, log):
        done = self.shop.unchecked("status", "--json")
        assert done.stdout, done.stderr + log.read_text()
        return json.loads(done.stdout)

    def act(self):
        while self.plan:
            (moment, act, chance), deadline = self.plan[0], time.monotonic() + 120
            while self.ticks.stat().st_size < moment and not self.last_gate.exists():
                if self.driver.poll() is not None:
                    return
                assert time.monotonic() < deadline, "the run hangs"
                time.sleep(0.005)
            time.sleep(chance * 0.2)
            self.plan.pop(0)
            self.done.append(act)
            getattr(self, act)()
        self.idle.touch()

    def linger(self):
        """Until the run stops, or for a while."""
        deadline = time.monotonic() + self.random.choice([0.4, 1.5])
        while self.driver.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)

    def may_fail(self, *args):
        done = subprocess.run(["git", *args], cwd=self.shop.root, env=self.shop.env, capture_output=True)
        return done.returncode == 0

    @property
    def branch(self):
        return self.shop.git("for-each-ref", "--format=%(refname:short)", "refs/heads/crewline")

    def commit(self):
        self.shop.commit({f"mine-{len(self.done)}.txt": "mine"})

    def commit_on_branch(self):
        tip = self.shop.git("rev-parse", self.branch)
        mine = self.shop.git("commit-tree", "-p", tip, "-m", "Mine", f"{tip}^{{tree}}")
        self.may_fail("update-ref", f"refs/heads/{self.branch}", mine, tip)

    def rebase(self):
        self.commit()
        if not self.may_fail("rebase", "trunk", self.branch):
            self.may_fail("rebase", "--abort")
        self.shop.git("switch", "-f", "trunk")

    def rebase_and_stop(self):
        self.commit()
        self.may_fail("-c", "sequence.editor=echo break >>", "rebase", "-i", "trunk", self.branch)
        self.linger()
        if self.random.random() < 0.5 or not self.may_fail("rebase", "--continue"):
            self.may_fail("rebase", "--abort")
        self.shop.git("switch", "-f", "trunk")

    def prune(self):
        for _ in range(self.random.randint(1, 4)):
            self.may_fail("reflog", "expire", "--expire=now", "--all")
            self.shop.git("gc", "--prune=now")

    def reset(self):
        self.may_fail("branch", "-f", self.branch, self.base)

    def rename(self):
        self.places.append(self.shop.root)
        self.shop.root = self.shop.root.rename(self.shop.root.with_name(f"shop {len(self.places)}"))

    def fill_state(self):
        self.fill(self.disks["state"])

    def fill_repository(self):
        self.fill(self.disks["repository"])

    def fill(self, disk):
        left = self.random.choice([0, 0, 8_000, 60_000])
        with (disk / "film").open("wb", buffering=0) as film:
            with contextlib.suppress(OSError):
                while True:
                    film.write(bytes(1 << 20))
            film.truncate(film.tell() - left)
        self.linger()
        (disk / "film").unlink()

    def heed(self, message):
        """Does what the message says. Gives its kind, if it is true of something that the user did."""
        did = set(self.done)
        for name, disk in self.disks.items():
            if f"fill_{name}" in did and f"the disk that holds {disk}" in message:
                return f"the {name} disk is full"
        if any(f"no longer at {place}." in message for place in self.places):
            return "the repository was moved"
        if did & {"rebase", "rebase_and_stop"} and re.search("is being rebased|is checked out", message):
            return "the branch is in use"
        mend = re.search(r"lacks work that had landed.*git (branch -f \S+ \w+)", message, re.S)
        if mend and did & {"reset", "rebase", "rebase_and_stop"}:
            assert not set(self.shop.files(self.branch)) >= {
                name for name in self.shop.files(mend[1].split()[-1]) if name[1:] == ".txt"
            }, f"nothing is missing: {message}"
            self.shop.git(*mend[1].split())
            return "landed work is missing"
        raise AssertionError(f"an untrue or unclear message: {message}")

    def check(self, status):
        shop = self.shop
        subjects = shop.git("log", "--format=%s", status["branch"]).splitlines()
        for id_ in TASKS:
            assert subjects.count(f"Build {id_}") == 1, subjects
            assert shop.read(status["branch"], f"{id_}.txt") == id_ * 9999
        assert len(shop.calls(log="finished")) == len(TASKS), "a finished call was paid for twice"
        assert {call["attempt"] for call in shop.calls()} == {1}, "an agent lost a round"
        assert not any(place.exists() for place in self.places), "the old folder came back"
        assert not shop.git("status", "--porcelain")
        assert not shop.git("fsck", "--full", "--strict", "--no-dangling")
        shop.git("gc", "--prune=now")

    def close(self):
        self.shop.close()
        for disk in self.disks.values():
            subprocess.run(["umount", "--lazy", disk], check=True)


def play(seeds):
    """In a mount namespace of its own, so the disks that it fills are seen by nobody else."""
    for seed in seeds:
        with tempfile.TemporaryDirectory(prefix="laptop-") as folder:
            scene, wrong = Scene(seed, Path(folder)), None
            try:
                scene.play()
            except AssertionError as error:
                wrong = str(error)[-1500:] or repr(error)
            finally:
                scene.close()
        result = {"seed": seed, "acts": scene.done, "stops": scene.stops}
        print(json.dumps(result | {"wrong": wrong}), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--inside", type=int, nargs="*", help=argparse.SUPPRESS)
    options, began = parser.parse_args(), time.monotonic()
    if options.inside is not None:
        return play(options.inside)
    seeds = [str(seed) for seed in range(options.first, options.first + options.runs)]
    command = ["unshare", "--map-root-user", "--mount", sys.executable, __file__, "--inside"]
    shares = (seeds[number :: options.processes] for number in range(options.processes))
    reader, writer = os.pipe()
    players = [subprocess.Popen([*command, *share], stdout=writer) for share in shares]
    os.close(writer)
    results = []
    with os.fdopen(reader) as lines:
        for result in map(json.loads, lines):
            results.append(result)
            if result["wrong"]:
                print(f"seed {result['seed']}, after {result['acts']}: {result['wrong']}\n", flush=True)
    good = [result for result in results if not result["wrong"]]
    print(f"{len(good)} of {options.runs} runs were right, in {time.monotonic() - began:.0f} s.")
    print(f"{sum(not result['stops'] for result in good)} of them never stopped.")
    for name in ("acts", "stops"):
        print(f"{name}: {dict(Counter(each for result in results for each in result[name]).most_common())}")
    codes = [player.wait() for player in players]
    return int(any(codes) or len(good) < options.runs)


if __name__ == "__main__":
    sys.exit(main())
