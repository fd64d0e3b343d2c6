"""Runs a command as the user `nobody`, with a home of its own. For `scripts/test`, as root on Linux.

    .venv/bin/python scripts/as_nobody.py .venv/bin/pytest -p no:cacheprovider tests/workspace

The checkout, Python or a program may lie in a folder that only root can enter. No permission is changed.
In a mount namespace of the command's own, such a folder appears to hold only those parts, read-only.
"""

import os
import pwd
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PROGRAMS = ("bwrap", "git", "git-lfs", "make", "node", "rg", "socat", "ssh-keygen")
INSIDE = "--inside"


def is_open(folder):
    return bool(folder.stat().st_mode & stat.S_IXOTH)


def closed_above(path):
    """The outermost folder that keeps others from the path, if there is one."""
    return next((folder for folder in reversed(path.parents) if not is_open(folder)), None)


def needed():
    paths = [*CHECKOUT.iterdir(), sys.prefix, sys.base_prefix, *filter(None, map(shutil.which, PROGRAMS))]
    paths = {form for path in map(Path, paths) if path.exists() for form in (path.absolute(), path.resolve())}
    return sorted(path for path in paths if not paths & set(path.parents) and closed_above(path))


def show(paths, scratch):
    """Call this only in a mount namespace of our own."""

    def mount(*words):
        subprocess.run(["mount", "--no-mtab", *words], check=True)

    covers = {}
    for path in paths:
        closed = closed_above(path)
        if closed not in covers:
            covers[closed] = scratch / f"cover-{len(covers)}"
            covers[closed].mkdir()
            mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", covers[closed])
        place = covers[closed] / path.relative_to(closed)
        place.parent.mkdir(parents=True, exist_ok=True)
        place.mkdir() if path.is_dir() else place.touch()
        mount("--bind", "-o", "ro", path, place)
    for closed, cover in covers.items():
        mount("--move", cover, closed)


def run(command, scratch):
    user = pwd.getpwnam("nobody")
    env = {name: os.environ[name] for name in ("CI", "LANG", "TERM") if name in os.environ}
    for name, folder in (("HOME", scratch / "home"), ("TMPDIR", scratch / "tmp")):
        folder.mkdir()
        os.chown(folder, user.pw_uid, user.pw_gid)
        env[name] = str(folder)
    # With a closed folder on PATH, a missing program would be "permission denied".
    folders = [Path(each).absolute() for each in (*os.get_exec_path(), f"{sys.base_prefix}/bin")]
    env["PATH"] = os.pathsep.join(
        str(each) for each in folders if each.is_dir() and not closed_above(each / "program")
    )
    rights = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
    return subprocess.run(command, cwd=CHECKOUT, env=env, stdin=subprocess.DEVNULL, **rights).returncode


def main(arguments):
    os.umask(0o022)
    # A shell makes a background command ignore Ctrl-C, and the tests would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if arguments[0] == INSIDE:
        scratch = Path(arguments[1])
        show(needed(), scratch)
        return run(arguments[2:], scratch)
    # Not in $TMPDIR, which may be root's alone.
    with tempfile.TemporaryDirectory(prefix="nobody-", dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        if not needed():
            return run(arguments, Path(folder))
        inside = [sys.executable, __file__, INSIDE, folder, *arguments]
        return subprocess.run(["unshare", "--mount", "--propagation", "private", *inside]).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
