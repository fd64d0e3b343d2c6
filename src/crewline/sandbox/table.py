"""The sandbox of each system, and whether commands run in one here."""

import os
import sys
from collections.abc import Callable, Sequence

from crewline.model.errors import Fault
from crewline.model.jobs import Recipe
from crewline.model.settings import SandboxMode
from crewline.sandbox.bubblewrap import Bubblewrap
from crewline.sandbox.protocol import Sandbox

Hosts = Sequence[str] | None
"""The only hosts that a command may reach. None stands for all."""


def _bubblewrap(hosts: Hosts) -> Sandbox:
    if hosts is None:
        return Bubblewrap()
    from crewline.sandbox.runtime import ProxiedBubblewrap

    return ProxiedBubblewrap(hosts)


def _runtime(hosts: Hosts) -> Sandbox:
    from crewline.sandbox.runtime import SandboxRuntime

    return SandboxRuntime(hosts)


SANDBOXES: dict[str, dict[str, Callable[[Hosts], Sandbox]]] = {
    "linux": {"bubblewrap": _bubblewrap, "sandbox-runtime": _runtime},
    "darwin": {"sandbox-runtime": _runtime},
}
"""By `sys.platform`, then by name. The first is used, unless CREWLINE_SANDBOX names another."""


def system_sandbox(hosts: Hosts = None) -> Sandbox:
    """This system's sandbox. Call it only if there is no `obstacle`."""
    known = SANDBOXES[sys.platform]
    name = os.environ.get("CREWLINE_SANDBOX") or next(iter(known))
    if name not in known:
        raise Fault(f'CREWLINE_SANDBOX can\'t be "{name}" here. Unset it, or use: {", ".join(known)}.')
    return known[name](hosts)


def obstacle(hosts: Hosts = None) -> str | None:
    """Why there is no sandbox on this machine and what to do about it, or None if there is one."""
    if sys.platform not in SANDBOXES:
        return "the sandbox needs Linux or macOS. On Windows, use WSL 2"
    return system_sandbox(hosts).obstacle()


def refusal(mode: SandboxMode, hosts: Hosts) -> str | None:
    """Why nothing may run here under these settings, or None if it may."""
    if hosts is not None:
        reason = "`sandbox: none` is set too" if mode is SandboxMode.NONE else obstacle(hosts)
        return reason and f"`network` is set, and can't be enforced here: {reason}."
    if mode is SandboxMode.REQUIRE and (reason := obstacle()):
        return f"`sandbox: require` is set, and there is no sandbox here: {reason}."
    return None


def is_sandboxed(recipe: Recipe) -> bool:
    if reason := refusal(recipe.sandbox, recipe.network):
        raise Fault(reason)
    return recipe.sandbox is not SandboxMode.NONE and not obstacle(recipe.network)
