"""A worker whose lease has expired replaces its own process, to be rid of the jobs that it held."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from crewline.model.errors import BadInput

_RETRY_UNTIL = "CREWLINE_RETRY_UNTIL"


def restart(patience_s: float) -> NoReturn:
    """Start this command again. If that fails, `retried_after_restart` repeats it for `patience_s`."""
    os.environ[_RETRY_UNTIL] = str(time.time() + patience_s)
    _replace_process()


@contextmanager
def retried_after_restart() -> Iterator[None]:
    """Guard a part of a worker's start.

    A first start fails at once, since the database's address may be wrong. After a restart the address is
    known to be right, and nobody is there to try again. It takes a new process, as DBOS launches only once.
    """
    try:
        yield
    except Exception as error:
        if isinstance(error, BadInput) or time.time() > float(os.environ.get(_RETRY_UNTIL, 0)):
            raise
        time.sleep(1)
        _replace_process()


def _replace_process() -> NoReturn:
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
