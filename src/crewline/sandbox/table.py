"""The sandbox of each system, and whether commands run in one here."""

import sys

from crewline.model.errors import Fault
from crewline.model.jobs import Recipe
from crewline.model.settings import SandboxMode
from crewline.sandbox.bubblewrap import Bubblewrap
from crewline.sandbox.protocol import Sandbox

SANDBOXES: dict[str, Sandbox] = {"linux": Bubblewrap()}
"""By `sys.platform`."""


def system_sandbox() -> Sandbox:
    """This system's sandbox. Call it only if there is no `obstacle`."""
    return SANDBOXES[sys.platform]


def obstacle() -> str | None:
    """Why there is no sandbox on this machine, or None if there is one."""
    if sys.platform not in SANDBOXES:
        return f"it needs {' or '.join(system.capitalize() for system in SANDBOXES)}"
    return system_sandbox().obstacle()


def is_sandboxed(recipe: Recipe) -> bool:
    if recipe.sandbox is SandboxMode.REQUIRE and obstacle():
        raise Fault(f"`sandbox: require` is set, and there is no sandbox here: {obstacle()}.")
    return recipe.sandbox is not SandboxMode.NONE and not obstacle()
