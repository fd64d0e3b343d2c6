"""The sandboxes that use @anthropic-ai/sandbox-runtime: the one on macOS, and `network` on either system."""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from pydantic import JsonValue

from crewline.model.errors import Fault
from crewline.sandbox import launcher, network, probe, remedies
from crewline.sandbox.bubblewrap import Bubblewrap
from crewline.sandbox.protocol import SandboxedCommand, own_error
from crewline.sandbox.view import Appearance, View

_HIDDEN = (Appearance.EMPTY_FILE, Appearance.EMPTY_FOLDER, Appearance.THROWAWAY_FOLDER)
_ALWAYS_WRITABLE = ("/tmp/claude", "/private/tmp/claude")  # the library would let all jobs write there


class SandboxRuntime:
    """Seatbelt on macOS, and the library's own use of bubblewrap on Linux.

    It only allows and denies paths, so it is weaker than `Bubblewrap`. Other processes are visible. On macOS,
    sockets such as Docker's stay usable unless `network` is set. On Linux, writes to a hidden folder are
    accepted and thrown away, and a hidden file that is replaced during a job becomes readable.

    It has been tested only on Linux, with CREWLINE_SANDBOX=sandbox-runtime.
    """

    name = "sandbox-runtime"
    can_mount = False

    def __init__(self, hosts: Sequence[str] | None) -> None:
        self._hosts = hosts

    def obstacle(self) -> str | None:
        return _probe_once(SandboxRuntime, has_allow_list=self._hosts is not None)

    def command(self, request: SandboxedCommand) -> list[str]:
        hosts, view = self._hosts, request.view
        folder = launcher.own_folder(request)
        view.readable(folder)
        settings: dict[str, JsonValue] = {
            "filesystem": _file_rules(view),
            "network": network.rules(hosts, [str(request.cwd), request.env.get("TMPDIR", str(request.cwd))]),
            "allowPty": True,
            # Go checks certificates through a service of macOS, which can itself reach any host.
            "enableWeakerNetworkIsolation": hosts is None,
        }
        inside = launcher.with_own_variables(request)
        if hosts is not None:
            inside = network.connected(inside, hosts)
        return launcher.command(request, folder, settings, inside, wraps=True)

    def start_error(self, exit_code: int | None, output: Path) -> str | None:
        return own_error(output, "sandbox-runtime", "sandbox-exec", "bwrap") if exit_code else None


class ProxiedBubblewrap:
    """Bubblewrap with no network except the library's proxy.

    The library's own sandbox is not used, because Ubuntu forbids one sandbox inside another.
    """

    name = "bubblewrap, behind sandbox-runtime's proxy"
    can_mount = True

    def __init__(self, hosts: Sequence[str]) -> None:
        self._hosts = hosts

    def obstacle(self) -> str | None:
        return Bubblewrap().obstacle() or _probe_once(ProxiedBubblewrap, has_allow_list=True)

    def command(self, request: SandboxedCommand) -> list[str]:
        folder = launcher.own_folder(request)
        request.view.readable(folder)
        inside = network.connected(launcher.with_own_variables(request), self._hosts, needs_bridge=True)
        enclosed = Bubblewrap("--unshare-net").command(replace(request, command=inside))
        settings: dict[str, JsonValue] = {
            "filesystem": _file_rules(View()),
            "network": network.rules(self._hosts, []),
        }
        return launcher.command(request, folder, settings, enclosed, wraps=False)

    def start_error(self, exit_code: int | None, output: Path) -> str | None:
        return own_error(output, "sandbox-runtime", "bwrap") if exit_code == 1 else None


def _file_rules(view: View) -> JsonValue:
    """The library's `filesystem` settings. A path that needs a mount keeps the rule of its parent folder."""
    rules: dict[str, list[str]] = {"denyRead": [], "allowRead": [], "allowWrite": [], "denyWrite": []}
    for path, mount in view.mounts.items():
        if set(path) & set("*?[]"):
            raise Fault(
                f"sandbox-runtime would read {path} as a glob pattern, so it can't protect that path. "
                "Remove *, ?, [ and ] from its name, or set `sandbox: none`."
            )
        if mount.appearance is Appearance.WRITABLE and mount.source == path:
            rules["allowRead"].append(path)
            rules["allowWrite"].append(path)
        elif mount.appearance is Appearance.READ_ONLY or mount.appearance in _HIDDEN:
            rules["denyRead" if mount.appearance in _HIDDEN else "allowRead"].append(path)
            # Only inside a writable folder, because this rule also overrides writable paths below it.
            if view.parent_appearance(path) is Appearance.WRITABLE:
                rules["denyWrite"].append(_to_deny(path))
    rules["denyWrite"] += _ALWAYS_WRITABLE
    return {name: [*paths] for name, paths in rules.items()}


def _to_deny(path: str) -> str:
    """On Linux the library puts a file at a missing path, which breaks a program that expects a folder."""
    is_missing_folder = "." not in Path(path).name and not os.path.lexists(path)
    return f"{path}/any" if is_missing_folder and sys.platform == "linux" else path


@cache
def _probe_once(kind: type[SandboxRuntime | ProxiedBubblewrap], *, has_allow_list: bool) -> str | None:
    on_linux = sys.platform == "linux"
    needed = {"node": "Node.js 20.11 or later"}
    if on_linux:
        needed |= {"bwrap": "bubblewrap", "socat": "socat", "rg": "ripgrep"}
    steps = [f"install {package}" for program, package in needed.items() if not shutil.which(program)]
    if steps and not on_linux:
        steps = ["run `brew install node ripgrep`"]
    if not launcher.library():
        steps.append(f"run `{launcher.INSTALL}`")
    if steps:
        return f"sandbox-runtime or a program that it needs is not on PATH; {', and '.join(steps)}"
    cause = probe.failure(kind([]) if has_allow_list else SandboxRuntime(None))
    if cause is None:
        return None
    if cause.startswith("bwrap: "):
        remedy = remedies.for_bubblewrap(shutil.which("bwrap") or "bwrap")
    elif cause.startswith("sandbox-exec: "):
        remedy = "macOS allows no sandbox inside another, so start crewline from a plain terminal"
    elif "ripgrep" in cause and not on_linux:
        remedy = "Run `brew install ripgrep`"
    else:
        remedy = f"It needs Node.js 20.11 or later. To get the tested release, run `{launcher.INSTALL}`"
    return f"sandbox-runtime is installed but does not work: {cause}. {remedy}"
