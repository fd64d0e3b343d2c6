"""What to do where Linux won't let bubblewrap work."""

import contextlib
import os
import re
import subprocess
from pathlib import Path

_OLDEST = (0, 5)
_CONTAINER_MARKS = (".dockerenv", "run/.containerenv", "run/secrets/kubernetes.io")


def for_bubblewrap(program: str, root: Path = Path("/")) -> str:
    """The remedy for the likeliest cause on the system whose files are under `root`."""
    version = _version(program)
    if version and version < _OLDEST:
        return f"This is bubblewrap {version[0]}.{version[1]}. Install 0.5 or later"
    # Before AppArmor, since a container shows its host's kernel settings.
    if any((root / name).exists() for name in _CONTAINER_MARKS):
        return (
            "This is a container, which must allow namespaces. Start it with `--security-opt "
            "seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`, "
            "and work as a user other than root. Or, if the container itself is enough isolation, "
            "set `sandbox: none` in .ai/crewline.yaml"
        )
    if _kernel_setting(root, "kernel/apparmor_restrict_unprivileged_userns") == "1":
        return (
            "AppArmor restricts user namespaces here, as on Ubuntu 24.04. To allow them for bwrap, put "
            f"`abi <abi/4.0>, profile bwrap {os.path.realpath(program)} flags=(unconfined) {{ userns, }}` in "
            "/etc/apparmor.d/bwrap, and run `sudo apparmor_parser -r /etc/apparmor.d/bwrap`"
        )
    for name, value in (("kernel/unprivileged_userns_clone", 1), ("user/max_user_namespaces", 15000)):
        if _kernel_setting(root, name) == "0":
            return f"User namespaces are turned off. Run `sudo sysctl -w {name.replace('/', '.')}={value}`"
    return "It needs a kernel that lets you create user namespaces. On Windows, use WSL 2 and not WSL 1"


def _version(program: str) -> tuple[int, int] | None:
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        output = subprocess.run([program, "--version"], input=b"", capture_output=True, timeout=30).stdout
        if found := re.search(rb"(\d+)\.(\d+)", output):
            return int(found[1]), int(found[2])
    return None


def _kernel_setting(root: Path, name: str) -> str | None:
    with contextlib.suppress(OSError):
        return (root / "proc/sys" / name).read_text().strip()
    return None
