"""Jobs outside any run, for `init` and `doctor`."""

import asyncio
import secrets
from importlib.resources import files

from crewline.jobs.executor import LocalExecutor
from crewline.jobs.green_trees import GreenTrees
from crewline.model.calls import Access
from crewline.model.casting import cast
from crewline.model.contracts import Contract
from crewline.model.crew import Crew
from crewline.model.jobs import AgentJob, AgentOutcome, GateJob, GateOutcome
from crewline.model.settings import Settings
from crewline.runs.preflight import bare_recipe
from crewline.runs.project import Project
from crewline.workspace.files import remove

_RUN = "trial"


def try_gates(project: Project, settings: Settings) -> GateOutcome:
    """In a workspace that the first run's gates will use."""
    job = GateJob(
        run=_RUN,
        key=secrets.token_hex(),
        task=None,
        commit=project.repo.resolve("HEAD"),
        recipe=bare_recipe(project.repo, settings),
        limits=settings.limits,
        gates=settings.gates,
    )
    executor = LocalExecutor(project.repo, project.journal)
    try:
        outcome = asyncio.run(executor.gates(job))
    finally:
        executor.forget(job)
    if not outcome.setup_failed:  # `init` comments out a red gate, so the first run has the others
        green = [gate for gate, ran in zip(job.gates, outcome.runs, strict=True) if ran.green]
        passed = GateOutcome(runs=[ran for ran in outcome.runs if ran.green])
        GreenTrees(project.repo, project.journal).remember(job.model_copy(update={"gates": green}), passed)
    return outcome


def try_call(project: Project, crew: Crew) -> AgentOutcome:
    """One small, read-only call to the developer's backend."""
    chosen = cast(crew.settings, crew.roles["developer"], None)
    backend = crew.backend(chosen.backend)
    prompt = files("crewline.builtin").joinpath("prompts", "doctor.md").read_text(encoding="utf-8")
    job = AgentJob(
        run=_RUN,
        key=secrets.token_hex(),
        task=None,
        commit=project.repo.resolve("HEAD"),
        recipe=bare_recipe(project.repo, crew.settings).model_copy(update={"setup": None, "carry": []}),
        limits=crew.settings.limits.model_copy(
            update={"timeout_s": min(120, crew.settings.limits.timeout_s)}
        ),
        role="doctor",
        contract=Contract.WORK,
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
