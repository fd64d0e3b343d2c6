"""Runs gates, and records each outcome as a checkpoint."""

from crewline.engine.context import Run
from crewline.jobs.executor import Withheld
from crewline.jobs.green_trees import GreenTrees
from crewline.model.events import JobStarted, StepFinished
from crewline.model.jobs import GateJob, GateOutcome, Trial
from crewline.model.settings import Gate


async def run_gates(
    run: Run,
    key: str,
    task: str | None,
    commit: str,
    gates: list[Gate],
    *,
    purpose: str = "",
    stdin: str = "",
    fresh: bool = False,
    hidden: bool = False,
    keep: bool = False,
    trial: Trial | None = None,
) -> GateOutcome:
    """Run the gates on a commit, unless the key has an outcome already.

    `purpose` is shown in the log. The other options are those of `GateJob`.
    """
    if outcome := run.ledger.result(key, GateOutcome):
        return outcome
    options = {"stdin": stdin, "fresh": fresh, "keep": keep, "trial": trial}
    options["hidden"] = run.frozen.hidden_tests if hidden else None
    return await run_job(run, gate_job(run, key, task, commit, gates).model_copy(update=options), purpose)


def gate_job(run: Run, key: str, task: str | None, commit: str, gates: list[Gate]) -> GateJob:
    return GateJob(
        run=run.id,
        key=key,
        task=task,
        commit=commit,
        recipe=run.frozen.recipe,
        limits=run.job_limits,
        deadline=run.frozen.deadline,
        gates=gates,
    )


async def run_job(run: Run, job: GateJob, purpose: str = "") -> GateOutcome:
    run.check_may_continue()
    key, task, gates = job.key, job.task, job.gates
    why = f" ({purpose})" if purpose else ""
    label = (", ".join(gate.name for gate in gates) or "setup") + why
    given = run.state.journal.put(job.model_dump_json())
    run.ledger.record(JobStarted(key=key, task=task, label=label, job=given))
    try:
        outcome = await run.executor.gates(job)
    except Withheld:
        run.check_may_continue()  # raises the reason why the job was withheld
        raise
    note = (", ".join(f"{each.name} {each.verdict}" for each in outcome.runs) or "setup passed") + why
    run.ledger.record(StepFinished.of(key, outcome, task, note))
    run.executor.forget(job)
    if job.fresh and not job.hidden:  # once it is merged, this head is the next run's base
        GreenTrees(run.repo, run.state.journal).remember(job, outcome)
    return outcome
