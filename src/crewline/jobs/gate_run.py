"""Runs gates on a clean copy of one commit."""

import contextlib

from crewline.jobs.preparation import alone, prepare, run_logged, scratch
from crewline.journal.journal import Journal
from crewline.model.jobs import GateJob, GateOutcome, GateRun
from crewline.workspace.environment import environment
from crewline.workspace.files import remove
from crewline.workspace.pool import Pool, Use
from crewline.workspace.processes import blocking


async def run_gates(job: GateJob, pool: Pool, journal: Journal) -> GateOutcome:
    folder = scratch(pool, job)
    remove(folder)
    runs: list[GateRun] = []
    async with pool.workspace(Use.FRESH if job.fresh else Use.GATE) as workspace:
        if failed := await prepare(workspace, job, folder, journal):
            return GateOutcome(runs=[failed], setup_failed=True)
        env = environment(workspace, job.recipe) | {"CREWLINE_RUN": job.run, "CREWLINE_TASK": job.task or ""}
        for number, gate in enumerate(job.gates):
            if number:  # a formatter that rewrote the code must not help the next gate
                await blocking(workspace.restore)
            own = folder / str(number)
            env["CREWLINE_JUNIT"] = str(own / "junit.xml")
            async with alone(pool.repo.state / "serial.lock") if gate.serial else contextlib.nullcontext():
                runs.append(
                    await run_logged(gate.name, gate.run, workspace, env, job, own, journal, job.stdin)
                )
    return GateOutcome(runs=runs)
