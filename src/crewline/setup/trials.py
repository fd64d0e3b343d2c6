"""Runs single jobs outside any run, for `init` and `doctor`."""

import asyncio
import secrets
from importlib.resources import files

from pydantic import JsonValue

from crewline.jobs.executor import LocalExecutor
from crewline.jobs.green_trees import GreenTrees
from crewline.model.calls import Access
from crewline.model.casting import cast
from crewline.model.contracts import Contract
from crewline.model.crew import Crew
from crewline.model.jobs import AgentJob, AgentOutcome, GateJob, GateOutcome, GateRun
from crewline.model.settings import Gate, Limits, Settings
from crewline.model.text import last_lines
from crewline.runs.project import Project
from crewline.runs.recipe import bare_recipe
from crewline.workspace.files import remove

_RUN = "trial"
# Does what every job needs: uses git, and writes in the workspace and a temporary folder. Then tries to write
# to "$1", which must fail.
_PROBE = """
git rev-parse --verify -q HEAD
for folder in . "${TMPDIR:-/tmp}"; do rm "$(mktemp "$folder/crewline.XXXXXX")"; done
(: >"$1") 2>/dev/null || true
"""


def _gate_job(project: Project, settings: Settings) -> GateJob:
    return GateJob(
        run=_RUN,
        key=secrets.token_hex(),
        task=None,
        commit=project.repo.resolve("HEAD"),
        recipe=bare_recipe(project.repo, settings),
        limits=settings.limits,
        gates=settings.gates,
    )


def _run_gates(project: Project, job: GateJob) -> GateOutcome:
    executor = LocalExecutor(project.repo, project.journal)
    try:
        return asyncio.run(executor.gates(job))
    finally:
        executor.forget(job)


def try_gates(project: Project, settings: Settings) -> GateOutcome:
    """Run `setup` and the gates at HEAD, in the workspace that the first run's gates will reuse."""
    return _run_gates(project, _gate_job(project, settings))


def remember_green(project: Project, settings: Settings, runs: list[GateRun]) -> None:
    """Record that the gates pass at HEAD, so that the first run need not run them there again."""
    GreenTrees(project.repo, project.journal).remember(_gate_job(project, settings), GateOutcome(runs=runs))


def try_sandbox(project: Project, settings: Settings) -> str | None:
    """Run a small gate in the sandbox. Returns what went wrong, if anything."""
    outside = project.repo.state / f"trial-{secrets.token_hex(4)}"
    job = GateJob(
        run=_RUN,
        key=secrets.token_hex(),
        task=None,
        commit=project.repo.resolve("HEAD"),
        recipe=bare_recipe(project.repo, settings).model_copy(update={"setup": None, "carry": []}),
        limits=Limits(gate_timeout_s=60),
        gates=[Gate(name="sandbox", run=["/bin/sh", "-ec", _PROBE, "sh", str(outside)], tests=False)],
        fresh=True,  # in a reused workspace, a job with no `setup` would delete what `setup` installed
    )
    (ran,) = _run_gates(project, job).runs
    if outside.exists():
        outside.unlink()
        return "a job could write outside its workspace."
    return None if ran.green else f"a job failed inside it: {last_lines(ran.tail, 5).strip()}"


def try_call(project: Project, crew: Crew) -> AgentOutcome:
    """One small, read-only call to the developer's backend."""
    prompt = files("crewline.builtin").joinpath("prompts", "doctor.md").read_text(encoding="utf-8")
    return ask(project, crew, "doctor", prompt, timeout_s=120)


def ask(
    project: Project,
    crew: Crew,
    role: str,
    prompt: str,
    timeout_s: float,
    schema: dict[str, JsonValue] | None = None,
) -> AgentOutcome:
    """A read-only call to the developer's backend. With a schema, the contract has the role's name."""
    chosen = cast(crew.settings, crew.roles["developer"], None)
    backend = crew.backend(chosen.backend)
    job = AgentJob(
        run=_RUN,
        key=secrets.token_hex(),
        task=None,
        commit=project.repo.resolve("HEAD"),
        recipe=bare_recipe(project.repo, crew.settings).model_copy(update={"setup": None, "carry": []}),
        limits=crew.settings.limits.model_copy(
            update={"timeout_s": min(timeout_s, crew.settings.limits.timeout_s)}
        ),
        role=role,
        contract=role if schema else Contract.WORK,
        json_schema=schema,
        attempt=1,
        prompt=project.journal.put(prompt),
        backend=backend,
        model=chosen.model or backend.model,
        effort=chosen.effort,
        access=Access.READ,
        tools=None,
        commands=[],
    )
    executor = LocalExecutor(project.repo, project.journal)
    try:
        return asyncio.run(executor.call(job))
    finally:
        executor.forget(job)
        remove(project.journal.transcript(job.run, job.key))
