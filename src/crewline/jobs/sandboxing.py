"""Puts a job's command in the sandbox, and explains failures that the sandbox may have caused."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from crewline.backends.homes import furnish
from crewline.backends.protocol import Launch
from crewline.model.base import Command
from crewline.model.errors import Fault
from crewline.model.jobs import AgentJob, Job, Recipe
from crewline.model.settings import SandboxMode
from crewline.sandbox import clouds
from crewline.sandbox.confinement import Confinement
from crewline.sandbox.table import is_sandboxed, system_sandbox
from crewline.workspace.workspace import Workspace

_CLOUD_NOTE = (
    "\n[crewline withheld your cloud credentials from this command. "
    "A gate that needs some takes `sandbox: none`, or sets dummy ones in its command.]\n"
)
_WRITE_NOTE = (
    "\n[This command ran in a sandbox, which lets it write only to its workspace, $TMPDIR and package "
    "caches. If a gate must write elsewhere, give it `sandbox: none`.]\n"
)
# Linux and macOS each have their own words for a refused write.
_WRITE_ERRORS = ("read-only file system", "operation not permitted")
_NETWORK_ERRORS = ("proxy", "tunnel", "allowlist", "403", "resolv", "unreachable", "refused", "getaddrinfo")


def agent_in_sandbox(
    launch: Launch, workspace: Workspace, job: AgentJob, folder: Path, conversations: Path | None
) -> Launch:
    """The agent's launch as it must run. It keeps only the cloud credentials that its model needs."""
    command, env = in_sandbox(launch.command, launch.env, workspace, job, folder, job, conversations)
    return replace(launch, command=command, env=env)


def in_sandbox(
    command: Command,
    env: Mapping[str, str],
    workspace: Workspace,
    job: Job,
    folder: Path,
    agent: AgentJob | None = None,
    conversations: Path | None = None,
) -> tuple[Command, Mapping[str, str]]:
    """The command and its variables as they must run.

    Cloud credentials are withheld even on a machine that has no sandbox, unless `sandbox` is `none`.
    """
    if job.recipe.sandbox is SandboxMode.NONE:
        return command, env
    unused = clouds.unused(agent.backend, agent.model, env) if agent else clouds.CLOUDS
    cloud_files = list(clouds.files(unused, env))
    env = clouds.without(unused, env, kept=agent.backend.env if agent else ())
    if not is_sandboxed(job.recipe):
        return command, env
    sandbox = system_sandbox(job.recipe.network)
    confinement = Confinement(workspace, job.recipe, folder, command, env, can_mount=sandbox.can_mount)
    confinement.view.hide(*cloud_files)
    furnish(confinement, agent, folder, conversations)
    return confinement.command_in(sandbox), confinement.env


def check_sandbox_started(job: Job, exit_code: int | None, errors: Path) -> None:
    """Raise a fault if the sandbox itself failed, so that this is not taken for a red gate or a crash."""
    if not is_sandboxed(job.recipe):
        return
    if error := system_sandbox(job.recipe.network).start_error(exit_code, errors):
        raise Fault(
            f"the sandbox could not start: {error}\n"
            "Resume to try again. `crewline doctor` checks the sandbox. To do without it, "
            "set `sandbox: none` in .ai/crewline.yaml and resume with --current-crew."
        )


def notes_on_failure(log: str, recipe: Recipe) -> str:
    """Lines to add to a failed command's log, where the log suggests that the sandbox is the cause."""
    notes, lowered = "", log.lower()
    if is_sandboxed(recipe):
        if any(error in lowered for error in _WRITE_ERRORS):
            notes += _WRITE_NOTE
        if recipe.network is not None and any(error in lowered for error in _NETWORK_ERRORS):
            hosts = ", ".join(recipe.network) or "no host"
            notes += f"\n[This command ran in a sandbox. The setting `network` let it reach only: {hosts}.]\n"
    if recipe.sandbox is not SandboxMode.NONE:
        withheld = os.environ.keys() - clouds.without(clouds.CLOUDS, os.environ).keys()
        if "credentials" in lowered or any(name in log for name in withheld):
            notes += _CLOUD_NOTE
    return notes
