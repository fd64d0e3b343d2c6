"""Runs gates ahead of time, in a detached process.

They can then continue while a person thinks about a question and no driver is running. The file job.json
controls the process: it runs the job only if it finds that file while it holds the folder's lock, and stops
when the file is removed.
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
    identity = job.model_dump_json(include={"key", "commit", "recipe", "gates"})
    return ahead_folder(repo, job.run) / digest(identity)


def begin(repo: Repository, job: GateJob) -> None:
    """Start the job in a detached process, unless it was started before."""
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
    """Wait for a job that was begun ahead, and give its outcome if that is green.

    None means that the caller must run the gates: the job was never begun, did not finish, or was red.
    """
    if not (folder := _folder(repo, job)).exists():
        return None
    async with at_most(1, folder):
        file = folder / _OUTCOME
        outcome = GateOutcome.model_validate_json(file.read_bytes()) if file.exists() else None
        (folder / _JOB).unlink(missing_ok=True)
    remove(folder)
    # A red outcome may be hours old. It would stop the run, so the gates run again to confirm it.
    return None if outcome and outcome.red else outcome


async def _work(folder: Path) -> None:
    repo, job_file = Repository.find(Path.cwd()), folder / _JOB
    async with at_most(1, folder):
        job = GateJob.model_validate_json(job_file.read_bytes())
        for name, value in carried_variables(repo.root, job.recipe.carry):
            secrets.learn({name: value}, private=True)
        running = asyncio.create_task(run_gates(job, Pool(repo), Journal(repo.records)))
        while job_file.exists() and not running.done():
            await asyncio.wait([running], timeout=_POLL_S)
        running.cancel()
        write_whole(folder / _OUTCOME, (await running).model_dump_json())


if __name__ == "__main__":
    asyncio.run(_work(Path(sys.argv[1])))
