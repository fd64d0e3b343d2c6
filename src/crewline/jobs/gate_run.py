"""Runs gates on a clean copy of one commit."""

import asyncio
import base64
import json
import shutil
import sys
from pathlib import Path

from crewline.jobs.coverage import read_coverage
from crewline.jobs.gate_folder import command_in_folder, folder_problem
from crewline.jobs.junit import read_reports
from crewline.jobs.preparation import TAIL_LIMIT, prepare, run_logged, scratch
from crewline.jobs.printed_tests import asking_for_names, read_printed, without_passes
from crewline.jobs.selection import selecting
from crewline.journal.journal import Journal
from crewline.model.jobs import GateJob, GateOutcome, GateRun, ref_folder
from crewline.model.settings import Gate, SandboxMode
from crewline.process.clock import running_time
from crewline.process.locks import at_most
from crewline.process.threads import blocking, to_the_end
from crewline.workspace.environment import environment
from crewline.workspace.files import make_room, remove
from crewline.workspace.pool import Pool, Use
from crewline.workspace.workspace import Workspace

_MAVEN_REPORTS = "**/target/surefire-reports/TEST-*.xml"


async def run_gates(job: GateJob, pool: Pool, journal: Journal) -> GateOutcome:
    """Run the job's gates. Where the job asks for it, `setup` runs in an agent's workspace meanwhile."""
    folder = scratch(pool, job)
    remove(folder)
    if not (job.prepares_agent and job.recipe.setup):
        return await _run_all(job, pool, journal, folder)
    preparing = asyncio.create_task(_prepare_agent_workspace(job, pool, journal, folder / "agent"))
    try:
        outcome = await _run_all(job, pool, journal, folder)
        await preparing
        # Two runs of `setup` at once may have got in each other's way, so a failed one is tried again alone.
        return await _run_all(job, pool, journal, folder) if outcome.setup_failed else outcome
    finally:
        preparing.cancel()
        await to_the_end(asyncio.gather(preparing, return_exceptions=True))


async def _prepare_agent_workspace(job: GateJob, pool: Pool, journal: Journal, folder: Path) -> None:
    async with pool.workspace(Use.AGENT) as workspace:
        await prepare(workspace, job, folder, journal)


async def _run_all(job: GateJob, pool: Pool, journal: Journal, folder: Path) -> GateOutcome:
    runs: list[GateRun] = []
    use = Use.HIDDEN if job.hidden else Use.FRESH if job.fresh else Use.GATE
    async with pool.workspace(use) as workspace:
        if failed := await prepare(workspace, job, folder, journal):
            return GateOutcome(runs=[failed], setup_failed=True)
        if job.trial:
            job = job.model_copy(update={"limits": job.limits.within(job.trial.timeout_s)})
        try:
            for number, gate in enumerate(job.gates):
                if number and not job.keep:  # a formatter that rewrote the code must not help the next gate
                    await blocking(workspace.restore)
                if job.hidden:
                    for path, content in json.loads(journal.get(job.hidden)).items():
                        make_room(workspace.path, path).write_bytes(base64.b64decode(content))
                async with at_most(1 if gate.serial else None, pool.repo.state / "serial"):
                    runs.append(await _run(gate, workspace, job, folder / str(number), journal))
        finally:
            # Remove the hidden tests, since an agent with no sandbox could find them.
            if job.hidden:
                await blocking(workspace.enter, job.commit, job.recipe, job.run)
        if not job.keep:
            return GateOutcome(runs=runs)
        commit = await blocking(workspace.snapshot)
        await blocking(pool.repo.keep, ref_folder(job.run, job.task), commit)
    return GateOutcome(runs=runs, commit=commit)


async def _run(gate: Gate, workspace: Workspace, job: GateJob, folder: Path, journal: Journal) -> GateRun:
    report, work = folder / "out" / "junit.xml", workspace.path
    if gate.dir and (reason := folder_problem(gate, work)):
        return GateRun(name=gate.name, exit_code=1, log=journal.put(reason), tail=reason)
    command, start = command_in_folder(gate), work / (gate.dir or "")
    report.parent.mkdir(parents=True)
    if gate.leaves_sandbox:
        outside = job.recipe.model_copy(update={"sandbox": SandboxMode.NONE, "network": None})
        job = job.model_copy(update={"recipe": outside})
    env = environment(workspace, job.recipe, folder=gate.dir)
    env |= {"CREWLINE_RUN": job.run, "CREWLINE_TASK": job.task or "", "CREWLINE_JUNIT": str(report)}
    env |= {"CREWLINE_PYTHON": sys.executable, "CREWLINE_COVERAGE": str(report.with_name("coverage"))}
    if not gate.is_test:
        return await run_logged(gate.name, command, workspace, env, job, folder, journal, job.stdin)
    is_maven = (start / "pom.xml").exists()
    for stale in list(start.glob(_MAVEN_REPORTS)) if is_maven else []:
        remove(stale)
    env |= asking_for_names(env, has_go=bool(shutil.which("go", path=env.get("PATH"))))
    env |= selecting(env, job.trial.tests if job.trial else [])
    began = running_time()
    run = await run_logged(gate.name, command, workspace, env, job, folder, journal, job.stdin)
    seconds = round(running_time() - began, 2)

    def with_results() -> GateRun:
        log = journal.get(run.log)
        reports = [report, *(sorted(start.glob(_MAVEN_REPORTS)) if is_maven else [])]
        inventory = read_reports(reports, work) or read_printed(log)
        inventory = inventory and inventory.of_package(gate.dir)
        measures = not (job.trial or job.hidden)
        coverage = read_coverage(report.with_name("coverage"), work, gate.dir) if measures else None
        found = {
            "inventory": inventory and journal.put(inventory.model_dump_json(exclude_defaults=True)),
            "coverage": coverage and journal.put(coverage.model_dump_json()),
            "tail": without_passes(log)[-TAIL_LIMIT:],
            "seconds": seconds,
        }
        return run.model_copy(update=found)

    return await blocking(with_results)
