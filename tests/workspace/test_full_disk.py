"""A disk that fills up: a small tmpfs, in a user and mount namespace that ends with the test."""

import asyncio
import json
import shlex
import subprocess

import pytest
from harness import CREWLINE, need

from crewline.git.repository import Repository
from crewline.jobs.machine_watch import MachineWatch
from crewline.process.disks import full_disk


def fill(shop):
    """A command that fills the small disk, the first time only, and then fails."""
    once = shop.stage / "filled"
    return f"test -e {once} || {{ touch {once}; cat /dev/zero > {shop.folder}/small/film; }}"


def stop_and_resume(shop, filled, before=":"):
    """Gives what the run said as it stopped, and its JSON once it has had room again."""
    small, crewline = shop.folder / "small", shlex.join(CREWLINE)
    small.mkdir()
    enter = (
        f"export XDG_STATE_HOME={small}" if filled == "state" else f"cp -a . {small}/shop; cd {small}/shop"
    )
    script = f"""
        mount -t tmpfs -o size=8m small {small} || exit
        {enter}
        {before}
        {crewline} run tasks tasks >&2 && exit
        rm -f {small}/film
        {crewline} resume --json 2>/dev/null && git fsck --no-dangling >&2
    """
    command = [need("unshare"), "--map-root-user", "--mount", "sh", "-c", script]
    done = subprocess.run(command, cwd=shop.root, env=shop.env, input="", capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout, done.stdout + done.stderr
    assert f"the disk that holds {small}" in done.stderr.replace("\n", " "), done.stderr
    return json.loads(done.stdout)


def attempts(shop):
    return [call["attempt"] for call in shop.calls()]


@pytest.mark.parametrize("filled", ["state", "repository"])
def test_a_gate_that_meets_a_full_disk_is_not_the_developers_fault(shop, filled):
    shop.settings(gates=[{"name": "check", "run": f"test ! -e a.txt || {fill(shop)}"}])
    shop.tasks(a=[])
    assert (stop_and_resume(shop, filled)["state"], attempts(shop)) == ("done", [1])


def test_a_gate_that_frees_the_disk_as_it_fails_is_not_the_developers_fault(shop):
    gate = f"test ! -e a.txt || {fill(shop)} 2>{shop.stage}/said || "
    gate += f"{{ rm {shop.folder}/small/film; cat {shop.stage}/said; exit 1; }}"
    shop.settings(gates=[{"name": "check", "run": gate}])
    shop.tasks(a=[])
    assert (stop_and_resume(shop, "state")["state"], attempts(shop)) == ("done", [1])


def test_a_call_that_dies_of_a_full_disk_keeps_its_edits_and_its_round(shop):
    first = f"test -e half.txt && touch {shop.stage}/found; echo half > half.txt; {fill(shop)}"
    shop.script("developer", a=[{"sh": first}])
    shop.tasks(a=[])
    assert (stop_and_resume(shop, "state")["state"], attempts(shop)) == ("done", [1, 1])
    assert (shop.stage / "found").exists()


def test_no_job_starts_on_a_full_disk(shop):
    shop.tasks(a=[])
    assert (stop_and_resume(shop, "state", before=fill(shop))["state"], attempts(shop)) == ("done", [1])


def test_a_tests_own_words_are_not_believed_where_there_is_room(tmp_path):
    assert full_disk([tmp_path], "assert 'No space left on device' in message") is None


def test_a_passing_fault_is_seen_by_the_jobs_that_ran_meanwhile_and_by_no_later_one(shop):
    watch = MachineWatch(Repository.find(shop.root))

    async def play():
        with watch.during_job() as running:
            with watch.during_job() as ended:
                pass
            moved = shop.root.rename(shop.root.with_name("moved"))
            while not running.seen:
                await asyncio.sleep(0.02)
            moved.rename(shop.root)
            with watch.during_job() as later:
                return [bool(job.fault("")) for job in (ended, running, later)]

    assert asyncio.run(play()) == [False, True, False]
