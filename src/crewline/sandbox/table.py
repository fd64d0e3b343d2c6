"""Whether commands run in a sandbox here."""

from crewline.model.errors import Fault
from crewline.model.jobs import Recipe
from crewline.model.settings import SandboxMode
from crewline.sandbox.bubblewrap import obstacle


def is_sandboxed(recipe: Recipe) -> bool:
    if recipe.sandbox is SandboxMode.REQUIRE and obstacle():
        raise Fault(f"`sandbox: require` is set, and there is no sandbox here: {obstacle()}.")
    return recipe.sandbox is not SandboxMode.NONE and not obstacle()
