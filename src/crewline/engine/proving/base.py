"""Runs the gates on the run's base, before any agent but an interviewer is paid."""

from collections.abc import Iterator
from dataclasses import replace

from crewline.engine.context import Cursor, Run
from crewline.engine.proving.gates import gate_job, run_job
from crewline.engine.proving.red_base import is_dropped, report_red_gate, resume_command
from crewline.engine.proving.runner import RecordingRunner
from crewline.jobs.green_trees import GreenTrees
from crewline.model import keys
from crewline.model.errors import Fault
from crewline.model.events import NO_GATE, StepFinished
from crewline.model.jobs import GateJob, GateOutcome
from crewline.model.settings import Gate
from crewline.model.text import last_lines, some
from crewline.process.threads import blocking
from crewline.proof.gate_paths import covering
from crewline.proof.hidden import check_collected


async def check_base(run: Run) -> Run:
    """Run the gates on the base, and report those that are red. Returns the run with the gates to use.

    A red gate that was only detected, and runs no tests, is dropped. Any other red gate gets a warning, since
    the task may be to fix it. If the workspace seems to be the cause, a person is asked first.
    """
    gates, base = run.settings.gates, run.state.started.base
    if not gates and run.state.crews:  # `run` has already warned about the first crew
        run.ledger.warn(NO_GATE, of_crew=True)
    if not gates and not run.settings.setup:
        return run
    key, outcome, is_new = await _base_outcome(_base_cursor(run))
    runner = RecordingRunner(run, None, key, base)
    runner.keep_baseline(base, outcome)
    if any(gate.paths for gate in gates):
        for gate in await blocking(_gates_matching_no_file, run):
            run.ledger.warn(
                f"the `paths` of the gate {gate.name} match no file yet: {some(gate.paths)}. "
                "If they are wrong, it runs only on the final head.",
                of_crew=True,
            )
    if run.frozen.hidden_tests:
        check_collected(runner, outcome, await runner.baseline(hidden=True))
    for gate, ran in zip(gates, outcome.runs, strict=True):
        if not ran.green:
            await report_red_gate(run, gate, ran, runner.inventory(ran), is_new)
    return _without_dropped(run, outcome)


def _gates_matching_no_file(run: Run) -> list[Gate]:
    files = [entry.path for entry in run.repo.entries(run.state.started.base)]
    return [gate for gate in run.settings.gates if not covering([gate], files)]


def with_recorded_base_check(run: Run) -> Run:
    """What `check_base` returned under a crew that has since been replaced. It runs nothing."""
    outcome = next((each for each in _recorded(run) if _is_usable(run, each)), None)
    return _without_dropped(run, outcome) if outcome else run


def begin_base(run: Run) -> bool:
    """Start the base's gates in the background. Returns False if there is nothing to wait for."""
    if not (run.settings.gates or run.settings.setup) or any(_recorded(run)):
        return False
    job = _base_job(run, _base_cursor(run).key("gates"))
    if GreenTrees(run.repo, run.state.journal).recall(job):
        return False
    run.executor.expect(job)
    if not run.state.journal.is_shared:
        note = "setup and the gates are running on the base in the background, even while the run waits"
        run.ledger.record(StepFinished(key=keys.under(keys.BASE, "ahead"), value=None, note=note))
    return True


async def outcome_at_base(run: Run) -> GateOutcome | None:
    """The gates' outcome on the base. If it was only remembered from an earlier run, they are run now."""
    if not is_base_remembered(run):
        return next((each for each in _recorded(run) if not each.setup_failed), None)
    key, base = keys.under(keys.base_step(run.frozen.gates_version), "again"), run.state.started.base
    async with run.throttle.baseline:
        if not (outcome := run.ledger.result(key, GateOutcome)):
            job = gate_job(run, key, None, base, run.settings.gates)
            outcome = await run_job(run, job, "on the base, to confirm an earlier run's green result")
            GreenTrees(run.repo, run.state.journal).remember(job, outcome)
    if not outcome.setup_failed:
        RecordingRunner(run, None, key, base).keep_baseline(base, outcome)
    return outcome


def is_base_remembered(run: Run) -> bool:
    return any(each.remembered for each in _recorded(run))


def _base_cursor(run: Run) -> Cursor:
    return Cursor.top(run, keys.base_step(run.frozen.gates_version))


def _recorded(run: Run) -> Iterator[GateOutcome]:
    at = _base_cursor(run)
    while outcome := run.ledger.result(at.key("gates"), GateOutcome):
        yield outcome


def _without_dropped(run: Run, outcome: GateOutcome) -> Run:
    pairs = zip(run.settings.gates, outcome.runs, strict=True)
    kept = [gate for gate, ran in pairs if not is_dropped(run, gate, ran)]
    return replace(run, frozen=run.frozen.with_settings(gates=kept))


def _is_usable(run: Run, outcome: GateOutcome) -> bool:
    """Whether a recorded outcome is of this run's gates. A replay may have copied one of other gates."""
    names = [gate.name for gate in run.settings.gates]
    return [ran.name for ran in outcome.runs] == names and not outcome.setup_failed


async def _base_outcome(at: Cursor) -> tuple[str, GateOutcome, bool]:
    """The key and outcome of the gates on the base, and whether they ran just now."""
    run = at.run
    while True:
        key = at.key("gates")
        is_new = not run.ledger.has(key)
        outcome = run.ledger.result(key, GateOutcome) or await _run_or_recall(run, _base_job(run, key))
        if is_new and outcome.setup_failed:
            ran = outcome.runs[0]
            raise Fault(
                f"`setup` {ran.verdict}, before any change.\n{last_lines(ran.tail, 15)}\n"
                f"If the command itself is wrong, set `setup` in {run.crew.settings_file}, "
                f"then: {resume_command(run)}"
            )
        if is_new or _is_usable(run, outcome):
            return key, outcome, is_new


def _base_job(run: Run, key: str) -> GateJob:
    job = gate_job(run, key, None, run.state.started.base, run.settings.gates)
    may_overlap = run.settings.parallel > 1 and not any(gate.serial for gate in job.gates)
    return job.model_copy(update={"prepares_agent": may_overlap})


async def _run_or_recall(run: Run, job: GateJob) -> GateOutcome:
    green_trees = GreenTrees(run.repo, run.state.journal)
    if outcome := green_trees.recall(job):
        note = "the base is green: the gates passed on the same files a short time ago"
        run.ledger.record(StepFinished.of(job.key, outcome, note=note))
        return outcome
    outcome = await run_job(run, job)
    green_trees.remember(job, outcome)
    return outcome
