"""What must hold before any agent starts. Each check raises `BadInput`, or gives warnings."""

import shutil
from collections.abc import Iterable
from pathlib import PurePath

from crewline.backends.table import BACKENDS
from crewline.jobs.agent_call import backend_environment
from crewline.model.casting import cast
from crewline.model.crew import Crew
from crewline.model.errors import BadInput, Fault
from crewline.model.jobs import Recipe
from crewline.model.settings import SandboxMode, Settings, Tier
from crewline.model.text import some
from crewline.workspace.git import inherited_environment
from crewline.workspace.imports import import_roots
from crewline.workspace.repository import Repository
from crewline.workspace.submodules import submodules


def check_backends(crew: Crew, roles: Iterable[str], tiers: Iterable[Tier | None] = ()) -> list[str]:
    settings, warnings = crew.settings, []
    names = {cast(settings, crew.roles[role], tier)[0] for role in roles for tier in {None, *tiers}}
    for name in sorted(names, key=str):
        chosen = crew.backend(name)
        backend = BACKENDS[chosen.kind]
        warnings += backend.check(chosen, backend_environment(chosen, inherited_environment()))
        if settings.limits.budget_usd is not None and not backend.reports_cost:
            warnings.append(
                f"the backend {name} reports no cost, so its calls don't count towards the budget."
            )
    return warnings


def check_repository(repo: Repository, base: str) -> None:
    repo.require_recent_git()
    if repo.tip("crewline"):
        raise BadInput('a branch named "crewline" keeps git from making branches under crewline/. Rename it.')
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


def _uses_lfs(repo: Repository, base: str) -> bool:
    wanted = ("-qE", "^[^#]*filter=lfs", base, "--", ":(glob)**/.gitattributes")
    return repo.git.run("grep", *wanted, ok=None).returncode == 0


def check_sandbox(settings: Settings) -> list[str]:
    if settings.sandbox is SandboxMode.REQUIRE:
        raise BadInput("`sandbox: require` is set, and this version has no sandbox.")
    return []


def recipe_for(repo: Repository, base: str, settings: Settings) -> Recipe:
    for glob in settings.carry:
        if PurePath(glob).anchor or {"..", ".git"} & set(PurePath(glob).parts) or not PurePath(glob).parts:
            raise BadInput(f'carry: "{glob}" must name files inside the repository, relative to its top.')
    roots = import_roots(repo, base, [gate.run for gate in settings.gates]) if settings.gates else []
    if roots and not settings.setup:
        raise BadInput(
            f"your Python environment imports this project from your checkout ({some(roots)}), as an "
            "editable install does. A gate would test that code, and not the agent's.\n"
            "Give each workspace an environment of its own, in .ai/crewline.yaml:\n"
            "  setup: python3 -m venv .venv && .venv/bin/pip install -e . pytest"
        )
    return Recipe(setup=settings.setup, carry=settings.carry, import_roots=roots)
