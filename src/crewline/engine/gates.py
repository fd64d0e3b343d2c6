"""Gate runs as recorded steps."""

from crewline.engine.run import Run
from crewline.model.events import JobStarted, StepFinished
from crewline.model.jobs import GateJob, GateOutcome
from crewline.model.settings import Gate


async def run_gates(
    run: Run,
    key: str,
    task: str | None,
    commit: str,
    gates: list[Gate],
    *,
    stdin: str = "",
    fresh: bool = False,
) -> GateOutcome:
    if outcome := run.ledger.result(key, GateOutcome):
        return outcome
    run.go_on()
    job = GateJob(
        run=run.id,
        key=key,
        task=task,
        commit=commit,
        recipe=run.frozen.recipe,
        limits=run.settings.limits,
        gates=gates,
        stdin=stdin,
        fresh=fresh,
    )
    run.ledger.record(JobStarted(key=key, task=task, label=", ".join(gate.name for gate in gates) or "setup"))
    outcome = await run.executor.gates(job)
    note = ", ".join(f"{each.name} {each.verdict}" for each in outcome.runs) or "setup passed"
    run.ledger.record(StepFinished(key=key, value=outcome.model_dump(mode="json"), task=task, note=note))
    run.executor.forget(job)
    return outcome
