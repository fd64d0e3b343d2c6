"""The checks before any agent starts. Each raises `BadInput`, or returns warnings."""

import shutil
from collections.abc import Iterable
from urllib.parse import urlsplit

from crewline.backends.table import BACKENDS
from crewline.crew.layers import YAML
from crewline.git.command import inherited_environment
from crewline.git.exchange import Exchange
from crewline.git.repository import Repository
from crewline.jobs.agent_call import backend_environment
from crewline.model.casting import cast
from crewline.model.crew import Crew
from crewline.model.errors import BadInput, Fault
from crewline.model.settings import BackendKind, BackendSettings, SandboxMode, Settings, Tier
from crewline.sandbox.table import obstacle, refusal
from crewline.workspace.submodules import submodules


def check_backend(settings: BackendSettings) -> list[str]:
    return BACKENDS[settings.kind].check(settings, backend_environment(settings, inherited_environment()))


def check_backends(
    crew: Crew, roles: Iterable[str], tiers: Iterable[Tier | None] = (), *, here: bool = True
) -> list[str]:
    """Check every backend that these roles can use at these tiers.

    `here` is false if workers make the calls, so that the programs need not be on this machine.
    """
    settings, warnings = crew.settings, []
    names = {cast(settings, crew.roles[role], tier).backend for role in roles for tier in {None, *tiers}}
    for name in sorted(names, key=str):
        chosen = crew.backend(name)
        warnings += check_backend(chosen) if here else []
        limits, backend = settings.limits, BACKENDS[chosen.kind]
        if limits.budget_usd is not None and not backend.reports_cost and limits.budget_tokens is None:
            warnings.append(
                f"the backend {name} reports no cost, so its calls don't count towards the budget. "
                "To limit them, set `limits.budget_tokens`."
            )
        if limits.budget_tokens is not None and chosen.kind is BackendKind.COMMAND:
            warnings.append(f"the backend {name} counts no tokens, so `budget_tokens` does not limit it.")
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
            "this repository stores files with Git LFS, which is not set up here, so workspaces would have "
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
            "workers can't share files that are in Git LFS. "
            "Remove `database` from the settings for this repository."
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
        f"there is no sandbox here ({obstacle()}). Gates run with your own permissions, "
        "and an agent may only edit files and run the gates' commands. "
        "To give agents a shell anyway, and end this warning, set `sandbox: none` in .ai/crewline.yaml."
    ]
