"""A machine that sleeps, a system with no subreaper, and output that nobody reads."""

import contextlib
import marshal
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from harness import CREWLINE, until

from crewline.process import keeper

pytestmark = pytest.mark.slow
LIMIT_S = 3
ASKS = "steps:\n  - id: sign\n    approve: Ship it?\n"


def is_alive(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def test_stopped_time_counts_toward_no_limit(shop):
    """An agent, a gate, `setup`, an effect and `notify` are each under way when their run is stopped."""
    stage, limits = shop.stage, dict.fromkeys(("idle_s", "timeout_s", "gate_timeout_s"), LIMIT_S)

    def held(name):
        return f"echo >> {stage}/{name}; until test -e {stage}/go; do sleep 0.05; done"

    agent = f"""{held("agent")}; touch new; echo '{{"status": "done", "summary": "."}}' > $CREWLINE_RESULT"""
    effect = f"steps:\n  - id: send\n    effect: {held('effect')}\n    reversible: true\n"
    shop.commit({".ai/workflows/asks.yaml": ASKS, ".ai/workflows/sends.yaml": effect})
    cases = {
        "agent": (("fix", "Greet"), {"backends": {"slow": {"kind": "command", "run": agent}}}),
        "gate": (("fix", "Greet"), {"gates": [{"name": "check", "run": held("gate")}]}),
        "setup": (("fix", "Greet"), {"setup": held("setup"), "parallel": 1}),
        "effect": (("sends",), {}),
        "notify": (("asks", "--yes"), {"notify": held("notify")}),
    }
    drivers = {}
    try:
        for name, (args, settings) in cases.items():
            shop.settings(limits=limits, **settings)
            drivers[name] = shop.start(("run", *args), shop.env, stage / f"{name}.log")
            until((stage / name).exists)
            drivers[name].send_signal(signal.SIGSTOP)
        time.sleep(LIMIT_S + 0.2)
        for driver in drivers.values():
            driver.send_signal(signal.SIGCONT)
        time.sleep(0.4)  # each driver looks at its clock while its command is still at work
        (stage / "go").touch()
        for name, driver in drivers.items():
            code, said = driver.wait(120), (stage / f"{name}.log").read_text()
            assert code == 0, said
            assert not any(word in said for word in ("stopped after", "the limit", "red before")), said
        assert (stage / "agent").read_text() == (stage / "effect").read_text() == "\n"
    finally:
        for driver in drivers.values():
            driver.kill()


@pytest.mark.parametrize(
    ("system", "start"),
    [
        ("sys.platform = 'darwin'", "sleep 600"),
        ("sys.platform = 'darwin'", "sh -c 'trap \"\" TERM; exec sleep 600'"),
        ("psutil.PROCFS_PATH = '/no/proc'", "sleep 600"),
    ],
    ids=["no subreaper", "no subreaper, and it ignores SIGTERM", "no proc"],
)
def test_what_a_finished_command_left_running_is_ended(tmp_path, system, start):
    """The keeper runs on Linux, and is told that it is elsewhere. Nothing marks the process that is left."""
    script = f"import psutil, sys; from crewline.process import keeper; {system}; keeper.main('')"
    (tmp_path / "stdin").touch()
    command = f"env -i {start} & echo $!; sleep 0.2"
    request = {"folder": str(tmp_path), "command": command, "cwd": str(tmp_path), "one_log": True}
    request |= {"env": {"PATH": os.defpath, keeper.TAG: str(tmp_path)}, "final_file": ""}
    with subprocess.Popen([sys.executable, "-c", script], stdin=-1, stdout=-1, bufsize=0) as parent:
        parent.stdin.write(marshal.dumps(request))
        reply = parent.stdout.read(1)
    left = int((tmp_path / "stdout").read_text())
    try:
        until(lambda: not is_alive(left), 5)
    finally:
        if is_alive(left):
            os.kill(left, signal.SIGKILL)
    assert (reply, (tmp_path / "exit").read_text()) == (b".", "0")


def unread(shop, *args):
    """The exit code of a command whose stdout and stderr are a pipe with no reader."""
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        streams = {"stdin": subprocess.DEVNULL, "stdout": pipe, "stderr": pipe}
        return subprocess.run(
            [*CREWLINE, *args], cwd=shop.root, env=shop.env, timeout=60, **streams
        ).returncode


def test_a_reader_that_leaves_changes_no_exit_code(shop):
    shop.write({".ai/workflows/asks.yaml": ASKS})
    assert unread(shop, "run", "fix", "Greet") == 0
    assert shop.status().state == "done"
    assert unread(shop, "run", "asks", "--json") == 3
    assert [unread(shop, *args) for args in (["status"], ["--help"], ["run", "nothing"])] == [0, 0, 2]
    closed = ["sh", "-c", '"$@" >&- 2>&-', "sh", *CREWLINE, "resume"]
    assert subprocess.run(closed, cwd=shop.root, env=shop.env, input=b"").returncode == 3


def test_following_a_log_ends_with_its_reader(shop):
    shop.settings(gates=[{"name": "check", "run": f"touch {shop.stage}/begun; sleep 600"}])
    with shop.driving("run", "fix", "Greet") as driver:
        until((shop.stage / "begun").exists)
        assert unread(shop, "log", "--follow") == 0
        driver.terminate()
