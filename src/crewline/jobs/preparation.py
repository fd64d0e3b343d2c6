"""What agent calls and gate runs share: the job's folders, a prepared workspace, and logged commands."""

from collections.abc import Mapping
from pathlib import Path
from weakref import WeakKeyDictionary

from crewline.git.repository import Repository
from crewline.jobs.sandboxing import check_sandbox_started, in_sandbox, notes_on_failure
from crewline.journal.journal import Journal
from crewline.model.base import Command
from crewline.model.events import RunStarted
from crewline.model.jobs import AgentJob, GateRun, Job
from crewline.model.secrets import mask
from crewline.model.text import plain
from crewline.process.children import Process, tail
from crewline.process.threads import blocking
from crewline.workspace.environment import environment
from crewline.workspace.origin import RunOrigin
from crewline.workspace.pool import Pool
from crewline.workspace.setup_command import setup_folder
from crewline.workspace.workspace import Workspace

_LOG_LIMIT = 4_000_000
TAIL_LIMIT = 4000
_origins: WeakKeyDictionary[Journal, dict[str, RunOrigin]] = WeakKeyDictionary()
"""By the run's id. A run's first event never changes, so it is read only once."""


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
    """Bring the workspace to the job's commit, and run `setup` if needed. Gives that run if it failed."""

    def enter() -> None:
        workspace.origin = _origin(job.run, journal)
        workspace.enter(job.commit, job.recipe, job.run)

    await blocking(enter)
    if isinstance(job, AgentJob) and job.skips_setup:
        return None
    setup = job.recipe.setup
    if setup is None or not (manifests := await blocking(workspace.stale_manifests, setup)):
        return None
    env = environment(workspace, job.recipe, folder=setup_folder(setup))
    run = await run_logged("setup", setup, workspace, env, job, folder / "setup", journal)
    if not run.green:
        await blocking(enter)
        return run
    await blocking(workspace.setup_passed, manifests)
    return None


def _origin(run: str, journal: Journal) -> RunOrigin:
    known = _origins.setdefault(journal, {})
    if run not in known:
        started = journal.first(run)
        if not isinstance(started, RunStarted):  # a job outside any run, as in `init` or `prove`
            return RunOrigin()
        known[run] = RunOrigin(started.package, started.base, started.base_ref, journal.is_shared)
    return known[run]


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
    """Run a gate or `setup` in the sandbox, within its time limit, and store its log."""
    process = Process(folder)
    command, env = in_sandbox(command, env, workspace, job, folder)
    async with process.running(command, workspace.path, env, stdin=stdin, one_log=True):
        in_time = await process.wait(job.limits.gate_timeout_s)
    check_sandbox_started(job, process.exit_code, process.stdout)
    log = mask(plain(tail(process.stdout, _LOG_LIMIT)))
    if process.exit_code:
        log += notes_on_failure(log, job.recipe)
    # Make paths relative, since the agent that reads this log works in another workspace.
    log = log.replace(f"{workspace.path}/", "")
    if not in_time:
        limit = job.limits.gate_timeout_s
        log += f"\n[stopped after {limit:g} s. To allow more time, raise `limits.gate_timeout_s`.]\n"
    code = process.exit_code if in_time else None
    return GateRun(name=name, exit_code=code, log=journal.put(log), tail=log[-TAIL_LIMIT:])
