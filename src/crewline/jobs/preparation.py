"""What agent calls and gate runs share: a ready workspace, and a command with a log."""

import os
from collections.abc import Mapping
from pathlib import Path

from crewline.backends.homes import furnish
from crewline.git.repository import Repository
from crewline.journal.journal import Journal
from crewline.model.base import Command, digest
from crewline.model.errors import Fault
from crewline.model.events import RunStarted
from crewline.model.jobs import AgentJob, GateRun, Job, Recipe
from crewline.model.secrets import mask
from crewline.model.settings import SandboxMode
from crewline.model.text import plain
from crewline.process.children import Process, tail
from crewline.process.threads import blocking
from crewline.sandbox import clouds
from crewline.sandbox.confinement import Confinement
from crewline.sandbox.table import is_sandboxed, system_sandbox
from crewline.workspace.environment import environment
from crewline.workspace.outset import Outset, setup_folder
from crewline.workspace.pool import Pool
from crewline.workspace.workspace import Workspace

LOG_LIMIT = 4_000_000
TAIL_LIMIT = 4000
_CLOUD_NOTE = (
    "\n[It got no cloud's credentials. A gate that needs some takes `sandbox: none`, "
    "or sets dummy ones in its command.]\n"
)
_SANDBOX_NOTE = (
    "\n[It ran in a sandbox, which lets it write only to its workspace, $TMPDIR and package caches.]\n"
)


def scratch(pool: Pool, job: Job) -> Path:
    """The job's folder outside the work tree. It lasts until the journal has the outcome."""
    return pool.repo.state / "jobs" / job.run / f"{job.id}{pool.seat}"


def conversations_folder(repo: Repository, run: str) -> Path:
    """Where a sandboxed agent CLI's conversations are kept, until the run ends."""
    return repo.state / "jobs" / run / "conversations"


def receipt(pool: Pool, job: Job) -> Path:
    """The file that names the commit of a call's edits, once they are saved."""
    return scratch(pool, job) / "commit"


async def prepare(workspace: Workspace, job: Job, folder: Path, journal: Journal) -> GateRun | None:
    """Bring the workspace to the job's commit. Gives the run of `setup`, if that failed."""
    workspace.outset = await blocking(_outset, job, journal)
    await blocking(workspace.enter, job.commit, job.recipe, job.run)
    if isinstance(job, AgentJob) and job.skips_setup:
        return None
    if job.recipe.setup is None or not (manifests := await blocking(workspace.stale_manifests, job.recipe)):
        return None
    env = environment(workspace, job.recipe, folder=setup_folder(job.recipe.setup))
    run = await run_logged("setup", job.recipe.setup, workspace, env, job, folder / "setup", journal)
    if not run.green:
        await blocking(workspace.enter, job.commit, job.recipe, job.run)
        return run
    await blocking(workspace.setup_passed, manifests)
    return None


def _outset(job: Job, journal: Journal) -> Outset:
    started = journal.first(job.run)
    if not isinstance(started, RunStarted):  # a trial, as of `init` or `prove`
        return Outset()
    return Outset(started.package, started.base, started.base_ref, journal.is_shared)


def enclosed(
    command: Command,
    env: Mapping[str, str],
    workspace: Workspace,
    job: Job,
    folder: Path,
    agent: AgentJob | None = None,
) -> tuple[Command, Mapping[str, str]]:
    """The command and its variables in the sandbox, if there is one."""
    is_inside = is_sandboxed(job.recipe)
    if job.recipe.sandbox is SandboxMode.NONE:
        return command, env
    unused = clouds.unused(agent.backend, agent.model, env) if agent else clouds.CLOUDS
    cloud_files = list(clouds.files(unused, env))
    env = clouds.without(unused, env, kept=agent.backend.env if agent else ())
    if not is_inside:
        return command, env
    sandbox = system_sandbox(job.recipe.network)
    confinement = Confinement(workspace, job.recipe, folder, command, env, can_mount=sandbox.can_mount)
    confinement.view.hide(*cloud_files)
    if agent:
        own = conversations_folder(workspace.repo, job.run) / digest(job.task or "", agent.role)
        furnish(confinement, agent.backend.kind, folder, own if agent.keeps_conversation else None)
    else:
        furnish(confinement, None, folder)
    return confinement.command_in(sandbox), confinement.env


def check_started(job: Job, exit_code: int | None, errors: Path) -> None:
    """A sandbox that failed must not pass for a red gate or a crashed agent."""
    if not is_sandboxed(job.recipe):
        return
    if error := system_sandbox(job.recipe.network).start_error(exit_code, errors):
        raise Fault(f"the sandbox could not start: {error}\nResume to try again, or set `sandbox: none`.")


def _sandbox_notes(log: str, recipe: Recipe) -> str:
    """For a failure that the sandbox may have caused. Linux and macOS each have their words for it."""
    notes = _SANDBOX_NOTE if "read-only file system" in log or "operation not permitted" in log else ""
    signs = ("proxy", "tunnel", "allowlist", "403", "resolv", "unreachable", "refused", "getaddrinfo")
    if recipe.network is not None and any(sign in log for sign in signs):
        notes += f"\n[The setting `network` let it reach only: {', '.join(recipe.network) or 'no host'}.]\n"
    return notes


def _cloud_note(log: str) -> str:
    withheld = os.environ.keys() - clouds.without(clouds.CLOUDS, os.environ).keys()
    return _CLOUD_NOTE if "credentials" in log.lower() or any(name in log for name in withheld) else ""


async def run_logged(
    name: str,
    command: Command,
    workspace: Workspace,
    env: Mapping[str, str],
    job: Job,
    folder: Path,
    journal: Journal,
    stdin: str = "",
) -> GateRun:
    process = Process(folder)
    command, env = enclosed(command, env, workspace, job, folder)
    async with process.running(command, workspace.path, env, stdin=stdin, one_log=True):
        in_time = await process.wait(job.limits.gate_timeout_s)
    check_started(job, process.exit_code, process.stdout)
    log = mask(plain(tail(process.stdout, LOG_LIMIT)))
    if process.exit_code and is_sandboxed(job.recipe):
        log += _sandbox_notes(log.lower(), job.recipe)
    if process.exit_code and job.recipe.sandbox is not SandboxMode.NONE:
        log += _cloud_note(log)
    # Paths then mean the same in the workspace of the agent that reads them.
    log = log.replace(f"{workspace.path}/", "")
    if not in_time:
        log += f"\n[stopped after {job.limits.gate_timeout_s:g} s, the limit gate_timeout_s]\n"
    code = process.exit_code if in_time else None
    return GateRun(name=name, exit_code=code, log=journal.put(log), tail=log[-TAIL_LIMIT:])
