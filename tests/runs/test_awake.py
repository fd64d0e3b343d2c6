"""A run keeps the machine awake. The system's commands are stand-ins that keep a log."""

import os
import sys

import psutil
import pytest
from harness import until

from crewline.process.awake import kept_awake

pytestmark = pytest.mark.slow
ASKS = "steps:\n  - id: sign\n    approve: Ship it?\n"
HOLDS = 'echo "$$ $*" >> {log}; while [ "${{1#-}}" != "$1" ]; do shift; done; "$@"'


def stand_in(folder, name, first=""):
    """Writes a fake program. Returns a function that reads its log: a process id and arguments per start."""
    log, program = folder / "holds", folder / name
    program.write_text(f"#!/bin/sh\n{first}\n{HOLDS.format(log=log)}\n")
    program.chmod(0o755)
    log.touch()
    return lambda: [line.split(" ", 1) for line in log.read_text().splitlines()]


def inhibitor(shop, first):
    shop.env["PATH"] = f"{shop.stage}{os.pathsep}{shop.env['PATH']}"
    (shop.stage / "bus").touch()
    return stand_in(shop.stage, "systemd-inhibit", first)


def is_alive(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="systemd")
@pytest.mark.parametrize(
    ("first", "flags"),
    [
        ('[ "$2" = --version ] && exit', "--no-ask-password --what=idle:sleep "),
        ('case "$1" in --no-ask-password | *sleep) exit 1; esac', "--what=idle "),
    ],
    ids=["a new systemd", "an old one that refuses to hold off sleep"],
)
def test_the_hold_ends_with_a_driver_that_is_killed(shop, first, flags):
    holds = inhibitor(shop, first)
    shop.settings(gates=[{"name": "check", "run": f"touch {shop.stage}/begun; sleep 600"}])
    with shop.driving("run", "fix", "Greet") as driver:
        until((shop.stage / "begun").exists)
        ((pid, arguments),) = until(holds)
        assert arguments.startswith(flags) and is_alive(pid)
        driver.kill()
    until(lambda: not is_alive(pid))


@pytest.mark.skipif(sys.platform != "linux", reason="systemd")
@pytest.mark.parametrize("then", ["echo Access denied >&2; exit 1", "exec sleep 600"])
def test_a_command_that_fails_or_hangs_is_not_felt_and_a_waiting_run_holds_nothing(shop, then):
    started = shop.stage / "started"
    inhibitor(shop, f"echo $$ >> {started}; {then}")
    shop.settings(notify=f"until test -s {started}; do sleep 0.02; done")
    shop.write({".ai/workflows/asks.yaml": ASKS})
    run = shop.run("asks")
    assert (run.code, run.warnings) == (3, []) and "denied" not in run.log
    until(lambda: not any(map(is_alive, started.read_text().split())))


def test_macos_has_caffeinate_or_goes_without(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setenv("PATH", str(tmp_path))
    with kept_awake():
        holds = stand_in(tmp_path, "caffeinate")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.defpath}")
    with kept_awake():
        ((pid, arguments),) = until(holds)
        assert arguments == "-i cat" and is_alive(pid)
    assert not is_alive(pid)
