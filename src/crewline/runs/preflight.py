"""What must hold before any agent starts. Each check raises `BadInput`, or gives warnings."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path, PurePath
from urllib.parse import urlsplit

from crewline.backends.table import BACKENDS
from crewline.crew.layers import YAML
from crewline.crew.load import load_settings
from crewline.git.command import inherited_environment
from crewline.git.exchange import Exchange
from crewline.git.repository import Repository
from crewline.jobs.agent_call import backend_environment
from crewline.model.base import Command
from crewline.model.casting import cast
from crewline.model.crew import AGENT_CLIS, Crew
from crewline.model.errors import BadInput, Fault
from crewline.model.jobs import Recipe
from crewline.model.settings import BackendKind, BackendSettings, SandboxMode, Settings, Tier
from crewline.model.text import some, typed
from crewline.runs.secrecy import learn_secrets
from crewline.sandbox.needed_paths import needed_paths
from crewline.sandbox.table import obstacle, refusal
from crewline.workspace.imports import import_roots
from crewline.workspace.submodules import submodules

_INSTALLS_PROJECT = re.compile(r"""\bpip[\d.]* install\b[^&|;\n]*\s["']?\.(?![\w.])""")
_OWN_ENVIRONMENT = re.compile(r"env\b|\b(uv|poetry|pdm|hatch|conda|mamba|docker)\b|--target|--prefix")
_ADVICE = (
    "Give each workspace an environment of its own, in .ai/crewline.yaml:\n"
    "  setup: python3 -m venv .venv && .venv/bin/pip install -e . pytest"
)


def check_backend(settings: BackendSettings) -> list[str]:
    return BACKENDS[settings.kind].check(settings, backend_environment(settings, inherited_environment()))


def check_backends(
    crew: Crew, roles: Iterable[str], tiers: Iterable[Tier | None] = (), *, here: bool = True
) -> list[str]:
    """`here` is false if workers make the calls."""
    settings, warnings = crew.settings, []
    names = {cast(settings, crew.roles[role], tier).backend for role in roles for tier in {None, *tiers}}
    for name in sorted(names, key=str):
        chosen = crew.backend(name)
        warnings += check_backend(chosen) if here else []
        limits, backend = settings.limits, BACKENDS[chosen.kind]
        if limits.budget_usd is not None and not backend.reports_cost and limits.budget_tokens is None:
            warnings.append(
                f"the backend {name} reports no cost, so its calls don't count towards the budget. "
                "To bound them, set `limits.budget_tokens`."
            )
        if limits.budget_tokens is not None and chosen.kind is BackendKind.COMMAND:
            warnings.append(f"the backend {name} counts no tokens, so `budget_tokens` does not bound it.")
    return warnings


def check_repository(repo: Repository, base: str) -> None:
    repo.require_recent_git()
    try:
        if repo.read(base, ".gitmodules") is not None:
            list(submodules(repo, base))
    except Fault as fault:
        raise BadInput(str(fault)) from None
    has_filter = "filter.lfs.process" in repo.config or "filter.lfs.smudge" in repo.config
    if not (has_filter and shutil.which("git-lfs")) and _uses_lfs(repo, base):
        raise BadInput(
            "this repository stores files with Git LFS, which is not set up here, so workspaces would hold "
            "pointers in place of content. Install git-lfs and run `git lfs install`."
        )


def check_package(repo: Repository, base: str, package: str) -> None:
    if package and not repo.objects.entry(base, package):
        raise BadInput(
            f"the package {package} is not in the commit that the run starts from. Commit it first."
        )


def check_sharing(repo: Repository, base: str, settings: Settings) -> list[str]:
    Exchange(repo, settings.forge.remote, "_check").check()
    if _uses_lfs(repo, base):
        raise BadInput(
            "files in Git LFS don't travel between workers. Run this repository with no `database`."
        )
    files = (repo.read(base, f".ai/crewline{suffix}") or b"" for suffix in YAML)
    password = urlsplit(settings.database or "").password
    if password and any(f":{password}@".encode() in each for each in files):
        return [
            "the database's password is committed, so agents can read it and write to the journal. "
            "Change it, and give it in CREWLINE_DATABASE_URL or ~/.pgpass."
        ]
    return []


def _uses_lfs(repo: Repository, base: str) -> bool:
    wanted = ("-qE", "^[^#]*filter=lfs", base, "--", ":(glob)**/.gitattributes")
    return repo.git.run("grep", *wanted, ok=None).returncode == 0


def check_sandbox(settings: Settings) -> list[str]:
    if reason := refusal(settings.sandbox, settings.network):
        raise BadInput(reason)
    if settings.sandbox is SandboxMode.NONE or not obstacle(settings.network):
        return []
    return [
        f"there is no sandbox here ({obstacle()}). Gates run with your rights, and an agent CLI gets only "
        "edits and the gates' commands. `sandbox: none` gives it a shell, and ends this warning."
    ]


def bare_recipe(repo: Repository, settings: Settings, more: Iterable[Command] = ()) -> Recipe:
    """With no look at what Python imports. `more` has the commands that are not in the settings."""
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
        readable=[] if is_off else _lent(repo, settings, more),
    )


def _lent(repo: Repository, settings: Settings, more: Iterable[Command]) -> list[str]:
    commands = [settings.setup, *more, *(gate.fix for gate in settings.gates)]
    commands += [gate.run for gate in settings.gates if not gate.leaves_sandbox]
    commands += [backend.run for backend in settings.backends.values()]
    for command in filter(None, commands):
        if "." in needed_paths(repo.root, [command], {}):
            raise BadInput(
                f"this command names your checkout, which the sandbox hides: {typed(command)}\n"
                "It starts in a copy, so use a relative path, or name only the file or folder that it needs. "
                "Else set `sandbox: none` in .ai/crewline.yaml."
            )
    commands += [[value] for backend in settings.backends.values() for value in backend.env.values() if value]
    commands += [[kind] for kind in AGENT_CLIS]
    # The scripts in a copy of a venv start the original's interpreter.
    carried = (path for glob in settings.carry if "**" not in glob for path in repo.root.glob(glob))
    commands += [[str(path)] for path in carried if (path / "pyvenv.cfg").is_file()]
    return [path for path in needed_paths(repo.root, filter(None, commands), os.environ) if path != "."]


def recipe_for(
    repo: Repository, base: str, settings: Settings, more: Iterable[Command] = (), package: str = ""
) -> Recipe:
    recipe = bare_recipe(repo, settings, more)
    # A package may not run the top's hidden tests, but its agents must still not read them.
    if package and (of_top := load_settings(repo.root).hidden_tests):
        folder = str((repo.root / Path(of_top).expanduser()).resolve())
        recipe = recipe.model_copy(update={"unreadable": list(dict.fromkeys([*recipe.unreadable, folder]))})
    setup = typed(settings.setup) if settings.setup else ""
    if _INSTALLS_PROJECT.search(setup) and not _OWN_ENVIRONMENT.search(setup):
        raise BadInput(
            "`setup` would install a workspace's code into your own Python environment, where you and "
            f"every other workspace would import it.\n{_ADVICE}"
        )
    commands = [gate.run for gate in settings.gates]
    # A copy of an environment imports what its original does.
    pythons = (path / "bin/python" for glob in settings.carry for path in repo.root.glob(glob))
    commands += [[str(python)] for python in pythons if os.access(python, os.X_OK)]
    roots = import_roots(repo, base, commands) if settings.gates else []
    if roots and not settings.setup:
        raise BadInput(
            f"your Python environment imports this project from your checkout ({some(roots)}), as an "
            f"editable install does. A gate would test that code, and not the agent's.\n{_ADVICE}"
        )
    return recipe.model_copy(update={"import_roots": roots})


def _check_carry(glob: str) -> None:
    parts = PurePath(glob).parts
    if PurePath(glob).anchor or {"..", ".git"} & set(parts) or not parts:
        raise BadInput(f'carry: "{glob}" must name files inside the repository, relative to its top.')
    if any("**" in part and part != "**" for part in parts):
        raise BadInput(f'carry: in "{glob}", ** must stand alone between slashes, as in **/.env.')
