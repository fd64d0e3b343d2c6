"""Runs gates before a run needs them, in a process of their own.

So they go on while a person thinks about a question, and nothing drives the run. The job's file is the
order: whoever holds the lock and finds the file runs the job, and removing the file calls it off.
"""

import asyncio
import subprocess
import sys
from pathlib import Path

from crewline.git.repository import Repository
from crewline.jobs.gate_run import run_gates
from crewline.journal.journal import Journal
from crewline.model import secrets
from crewline.model.base import digest
from crewline.model.jobs import GateJob, GateOutcome
from crewline.process.locks import at_most
from crewline.workspace.dotenv import carried_variables
from crewline.workspace.files import remove, write_whole
from crewline.workspace.pool import Pool

_JOB, _OUTCOME = "job.json", "outcome.json"
_POLL_S = 0.2


def ahead_folder(repo: Repository, run: str) -> Path:
    return repo.state / "jobs" / run / "ahead"


def _folder(repo: Repository, job: GateJob) -> Path:
    what = job.model_dump_json(include={"key", "commit", "recipe", "gates"})
    return ahead_folder(repo, job.run) / digest(what)


def begin(repo: Repository, job: GateJob) -> None:
    """Does nothing if it was begun before."""
    if (folder := _folder(repo, job)).exists():
        return
    folder.mkdir(parents=True)
    write_whole(folder / _JOB, job.model_dump_json())
    subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(folder)],  # -P: never import from the checkout
        cwd=repo.root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


async def outcome_of(repo: Repository, job: GateJob) -> GateOutcome | None:
    """Waits while the job runs. None if it was not begun, has not started yet, or came to no end."""
    if not (folder := _folder(repo, job)).exists():
        return None
    async with at_most(1, folder):
        file = folder / _OUTCOME
        outcome = GateOutcome.model_validate_json(file.read_bytes()) if file.exists() else None
        (folder / _JOB).unlink(missing_ok=True)
    remove(folder)
    # Hours may have passed. A failure would stop the run, so that must be seen to hold now.
    return None if outcome and outcome.red else outcome


async def _work(folder: Path) -> None:
    repo, order = Repository.find(Path.cwd()), folder / _JOB
    async with at_most(1, folder):
        job = GateJob.model_validate_json(order.read_bytes())
        for name, value in carried_variables(repo.root, job.recipe.carry):
            secrets.learn({name: value}, private=True)
        running = asyncio.create_task(run_gates(job, Pool(repo), Journal(repo.records)))
        while order.exists() and not running.done():
            await asyncio.wait([running], timeout=_POLL_S)
        running.cancel()
        write_whole(folder / _OUTCOME, (await running).model_dump_json())


if __name__ == "__main__":
    asyncio.run(_work(Path(sys.argv[1])))
