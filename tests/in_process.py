"""Runs the real command line inside the test's process, which saves a start of Python for each command."""

import atexit
import contextlib
import gc
import os
import subprocess
import sys
import tempfile
import threading
from unittest.mock import patch

from crewline.cli.main import main
from crewline.model import secrets


def run_command(args, cwd, env):
    """Like `subprocess.run` with no input and captured output."""
    assert threading.current_thread() is threading.main_thread(), "threads need the mark end_to_end"
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as stdout,
        tempfile.TemporaryFile("w+", encoding="utf-8") as stderr,
        open(os.devnull) as stdin,  # noqa: PTH123
    ):
        with (
            _stream("stdin", 0, stdin),
            _stream("stdout", 1, stdout),
            _stream("stderr", 2, stderr),
            contextlib.chdir(cwd),
            patch.dict(os.environ, env, clear=True),
            patch.multiple(sys, argv=["crewline", *map(os.fspath, args)], excepthook=sys.excepthook),
            patch.object(tempfile, "tempdir", None),
            patch.multiple(secrets, _names={}, _certain=frozenset()),
            _own_lifetime(),
        ):
            code = _exit_code()
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(args, code, stdout.read(), stderr.read())


def _exit_code():
    try:
        main()
    except SystemExit as leaving:
        return leaving.code or 0
    return 0


@contextlib.contextmanager
def _stream(name, number, file):
    """The descriptor is swapped too, since children inherit it and it tells whether there is a terminal."""
    before = os.dup(number)
    os.dup2(file.fileno(), number)
    try:
        with (
            open(number, "w" if number else "r", buffering=1, encoding="utf-8", closefd=False) as stream,
            patch.object(sys, name, stream),
        ):
            yield
    finally:
        os.dup2(before, number)
        os.close(before)


@contextlib.contextmanager
def _own_lifetime():
    """Ends what a process's exit would end: journal connections, and git commands that stay running.

    Idle keepers stay for the next command, since they hold nothing of the last one.
    """
    thresholds = gc.get_threshold()
    _forget_the_machine()
    gc.freeze()  # so that only the command's own objects are searched
    try:
        yield
    finally:
        _forget_the_machine()
        gc.collect()
        gc.unfreeze()
        gc.set_threshold(*thresholds)
        atexit.unregister(gc.freeze)


def _forget_the_machine():
    """These packages cache what they find out, such as whether bwrap works and who the author is."""
    for name, module in list(sys.modules.items()):
        if name.startswith(("crewline.git.", "crewline.sandbox.", "crewline.workspace.")):
            for value in vars(module).values():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()
