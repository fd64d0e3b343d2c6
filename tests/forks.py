"""Runs the command line as a process that can be killed, without waiting for Python to start.

Each one is forked from a server that has imported crewline and has done nothing else.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from crewline.cli.main import COMMANDS, main

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(
    [
        *(f"crewline.cli.commands.{name}" for name in COMMANDS),
        *(f"crewline.{name}" for name in ("cli.main", "cli.driving", "runs.start", "workers.worker")),
        "sqlalchemy.dialects.postgresql",
    ]
)


class Fork:
    """As much of `subprocess.Popen` as the tests use. It has a session of its own, and no input."""

    def __init__(self, args, cwd, env, log, errors=None):
        """Its standard error goes to `log` too, unless `errors` names a file that exists."""
        log.touch()
        self._process = _SERVER.Process(target=_command, args=(args, cwd, env, log, errors))
        self._process.start()
        self.pid, self.kill, self.terminate = self._process.pid, self._process.kill, self._process.terminate

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def send_signal(self, number):
        os.kill(self.pid, number)

    def wait(self, seconds=None):
        self._process.join(seconds)
        assert self.returncode is not None, f"it was still running after {seconds} s"
        return self.returncode


def run_forked(args, cwd, env):
    """Like `subprocess.run` with no input and captured output."""
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "stdout"), Path(folder, "stderr")
        files[1].touch()
        process = Fork([*map(os.fspath, args)], cwd, env, *files)
        try:
            code = process.wait()
        finally:
            process.kill()
        return subprocess.CompletedProcess(args, code, *(each.read_text("utf-8") for each in files))


def _command(args, cwd, env, log, errors):
    os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    output = os.open(log, os.O_WRONLY)
    os.dup2(output, 1)
    os.dup2(os.open(errors, os.O_WRONLY) if errors else output, 2)
    sys.argv = ["crewline", *args]
    sys.orig_argv = [sys.executable, "-P", "-m", *sys.argv]  # by which a worker starts afresh
    main()
