"""Works out a run's `Recipe`: how its workspaces are set up, and what the sandbox shows and hides."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePath

from crewline.crew.load import load_settings
from crewline.git.repository import Repository
from crewline.model.base import Command
from crewline.model.crew import AGENT_CLIS
from crewline.model.errors import BadInput
from crewline.model.jobs import Recipe
from crewline.model.settings import SandboxMode, Settings
from crewline.model.text import some, typed
from crewline.runs.secrecy import learn_secrets
from crewline.sandbox.needed_paths import needed_paths
from crewline.sandbox.table import obstacle
from crewline.workspace.imports import import_roots

_INSTALLS_PROJECT = re.compile(r"""\bpip[\d.]* install\b[^&|;\n]*\s["']?\.(?![\w.])""")
_OWN_ENVIRONMENT = re.compile(r"env\b|\b(uv|poetry|pdm|hatch|conda|mamba|docker)\b|--target|--prefix")
_OWN_ENVIRONMENT_ADVICE = (
    "Give each workspace an environment of its own, in .ai/crewline.yaml:\n"
    "  setup: python3 -m venv .venv && .venv/bin/pip install -e . pytest"
)


def bare_recipe(repo: Repository, settings: Settings, other_commands: Iterable[Command] = ()) -> Recipe:
    """The recipe without the checks of the Python environment, which `recipe_for` adds.

    `other_commands` are the commands that the run may start besides those in the settings.
    """
    for glob in settings.carry:
        _check_carry(glob)
    learn_secrets(repo, settings)
    hidden = [repo.root / Path(settings.hidden_tests).expanduser()] if settings.hidden_tests else []
    is_off = settings.sandbox is SandboxMode.NONE or obstacle()
    return Recipe(
        setup=settings.setup,
        carry=settings.carry,
        sandbox=settings.sandbox,
        network=settings.network,
        unreadable=[str(folder.resolve()) for folder in hidden],
        readable=[] if is_off else _readable_paths(repo, settings, other_commands),
    )


def _readable_paths(repo: Repository, settings: Settings, other_commands: Iterable[Command]) -> list[str]:
    """The paths that the sandbox would hide, but must show because a command needs them."""
    commands = [settings.setup, *other_commands, *(gate.fix for gate in settings.gates)]
    commands += [gate.run for gate in settings.gates if not gate.leaves_sandbox]
    commands += [backend.run for backend in settings.backends.values()]
    for command in filter(None, commands):
        if "." in needed_paths(repo.root, [command], {}):
            raise BadInput(
                f"this command names your checkout, which the sandbox hides: {typed(command)}\n"
                "Commands start in a copy of the repository, so use a relative path, "
                "or name only the file or folder that the command needs. "
                "Or set `sandbox: none` in .ai/crewline.yaml."
            )
    commands += [[value] for backend in settings.backends.values() for value in backend.env.values() if value]
    commands += [[kind] for kind in AGENT_CLIS]
    # The scripts in a copy of a venv start the original's interpreter.
    carried = (path for glob in settings.carry if "**" not in glob for path in repo.root.glob(glob))
    commands += [[str(path)] for path in carried if (path / "pyvenv.cfg").is_file()]
    return [path for path in needed_paths(repo.root, filter(None, commands), os.environ) if path != "."]


def recipe_for(
    repo: Repository, base: str, settings: Settings, other_commands: Iterable[Command] = (), package: str = ""
) -> Recipe:
    """The recipe for a run. Refuses a Python setup in which gates would test the wrong copy of the code."""
    recipe = bare_recipe(repo, settings, other_commands)
    # A package may not run the root's hidden tests, but its agents must still not read them.
    if package and (root_tests := load_settings(repo.root).hidden_tests):
        folder = str((repo.root / Path(root_tests).expanduser()).resolve())
        recipe = recipe.model_copy(update={"unreadable": list(dict.fromkeys([*recipe.unreadable, folder]))})
    setup = typed(settings.setup) if settings.setup else ""
    if _INSTALLS_PROJECT.search(setup) and not _OWN_ENVIRONMENT.search(setup):
        raise BadInput(
            "`setup` would install a workspace's code into your own Python environment, where you and "
            f"every other workspace would import it.\n{_OWN_ENVIRONMENT_ADVICE}"
        )
    commands = [gate.run for gate in settings.gates]
    # A copy of an environment imports what its original does.
    pythons = (path / "bin/python" for glob in settings.carry for path in repo.root.glob(glob))
    commands += [[str(python)] for python in pythons if os.access(python, os.X_OK)]
    roots = import_roots(repo, base, commands) if settings.gates else []
    if roots and not settings.setup:
        raise BadInput(
            f"your Python environment imports this project from your checkout ({some(roots)}), as an "
            "editable install does. "
            f"A gate would test that code, and not the agent's.\n{_OWN_ENVIRONMENT_ADVICE}"
        )
    return recipe.model_copy(update={"import_roots": roots})


def _check_carry(glob: str) -> None:
    parts = PurePath(glob).parts
    if PurePath(glob).anchor or {"..", ".git"} & set(parts) or not parts:
        raise BadInput(f'carry: "{glob}" must name files inside the repository, relative to its root.')
    if any("**" in part and part != "**" for part in parts):
        raise BadInput(f'carry: in "{glob}", ** must stand alone between slashes, as in **/.env.')
