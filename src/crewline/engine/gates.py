"""Gate runs as recorded steps."""

from crewline.engine.run import Run
from crewline.jobs.executor import Withheld
from crewline.model.events import JobStarted, StepFinished
from crewline.model.jobs import GateJob, GateOutcome
from crewline.model.settings import Gate

_PURPOSES = {
    "again": " (once more)",
    "old-tests": " (old tests on new code)",
    "new-tests": " (on the old code, where failing is good)",
    "hidden": " (hidden tests)",
}


async def run_gates(
    run: Run,
    key: str,
    task: str | None,
    commit: str,
    gates: list[Gate],
    *,
    stdin: str = "",
    fresh: bool = False,
    hidden: bool = False,
    keep: bool = False,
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
        limits=run.limits,
        deadline=run.frozen.deadline,
        gates=gates,
        stdin=stdin,
        fresh=fresh,
        hidden=run.frozen.hidden_tests if hidden else None,
        keep=keep,
    )
    label = ", ".join(gate.name for gate in gates) or "setup"
    why = _PURPOSES.get(key.rpartition("/")[2], "")
    run.ledger.record(
        JobStarted(key=key, task=task, label=label + why, job=run.ledger.journal.put(job.model_dump_json()))
    )
    try:
        outcome = await run.executor.gates(job)
    except Withheld:
        run.go_on()  # it raises the reason
        raise
    note = (", ".join(f"{each.name} {each.verdict}" for each in outcome.runs) or "setup passed") + why
    run.ledger.record(StepFinished(key=key, value=outcome.model_dump(mode="json"), task=task, note=note))
    run.executor.forget(job)
    return outcome
