"""Tests a sandbox with a small job that uses every feature that a real job needs."""

import contextlib
import os
import stat
import subprocess
import tempfile
from pathlib import Path

from crewline.model.errors import Fault
from crewline.model.text import headline
from crewline.sandbox.protocol import Sandbox, SandboxedCommand
from crewline.sandbox.view import View

_JOB = """
: > made
if [ -n "$(cat ../hidden/secret ../secret 2>/dev/null)" ]; then echo 'a hidden file leaks' >&2; exit 1; fi
"""


def failure(sandbox: Sandbox) -> str | None:
    """What went wrong, or None if the job ran."""
    with contextlib.ExitStack() as stack:
        try:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="crewline-"))
            request = _request(Path(folder).resolve(), sandbox.can_mount)
            command = sandbox.command(request)
        except OSError as error:
            # A full disk says nothing about the sandbox, and must not turn it off.
            advice = "Check that $TMPDIR and /tmp are writable and not full."
            raise Fault(f"the sandbox could not be tested: {error}. {advice}") from None
        try:
            result = subprocess.run(
                command, cwd=request.cwd, env=request.env, input=b"", capture_output=True, timeout=60
            )
        except subprocess.TimeoutExpired:
            return "it did not answer within a minute"
        except OSError as error:
            return str(error)
    if not result.returncode:
        return None
    return (
        headline(result.stderr.decode(errors="replace"), 200).rstrip(".") or f"exit code {result.returncode}"
    )


def _request(top: Path, can_mount: bool) -> SandboxedCommand:
    work = top / "hidden" / "work"
    work.mkdir(parents=True)
    for file in (top / "secret", top / "hidden" / "secret"):
        file.write_text("secret")
    view = View()
    if can_mount:
        # bubblewrap before 0.5 can't cover a socket, such as Docker's.
        (top / "run").mkdir()
        with contextlib.suppress(OSError):
            os.mknod(top / "run" / "socket", stat.S_IFSOCK | 0o600)
        (top / "link").symlink_to(work)
        view.throwaway(Path("/tmp"))
        view.readable(top)
        view.hide(top / "run" / "socket")
    view.hide(top / "hidden", top / "secret")
    view.writable(work)
    return SandboxedCommand(_JOB, work, {"PATH": os.environ.get("PATH", os.defpath)}, view, top)
