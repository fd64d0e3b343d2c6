"""Runs the gates on the run's base, before any agent but an interviewer is paid."""

from collections.abc import Iterator
from dataclasses import replace

from crewline.engine.asking import hold_run
from crewline.engine.context import Cursor, Run
from crewline.engine.proving.gates import gate_job, run_job
from crewline.engine.proving.runner import RecordingRunner
from crewline.jobs.green_trees import GreenTrees
from crewline.jobs.missing_programs import missing_program
from crewline.model import keys
from crewline.model.decisions import ItemKind
from crewline.model.errors import Fault
from crewline.model.events import NO_GATE, StepFinished
from crewline.model.jobs import GateJob, GateOutcome, GateRun
from crewline.model.settings import Gate
from crewline.model.text import last_lines, some
from crewline.process.threads import blocking
from crewline.proof.hidden import check_collected
from crewline.proof.scope import covering
from crewline.workspace.lacking import lacking


async def check_base(run: Run) -> Run:
    """Gives the run without those detected gates that are red already.

    Any other red gate is only reported, since the task may be to mend it; unless the workspace is the cause.
    """
    gates, base = run.settings.gates, run.state.started.base
    if not gates and run.state.crews:  # the first crew was warned of at the start
        run.ledger.warn(NO_GATE, of_crew=True)
    if not gates and not run.settings.setup:
        return run
    key, outcome, is_new = await _base_outcome(_base_cursor(run))
    runner = RecordingRunner(run, None, key, base)
    runner.keep_baseline(base, outcome)
    for gate in await blocking(_with_idle_paths, run) if any(gate.paths for gate in gates) else []:
        said = f"the `paths` of the gate {gate.name} match no file yet: {some(gate.paths)}."
        run.ledger.warn(f"{said} If they are wrong, it runs only on the final head.", of_crew=True)
    if run.frozen.hidden_tests:
        check_collected(runner, outcome, await runner.baseline(hidden=True))
    for gate, ran in zip(gates, outcome.runs, strict=True):
        if ran.green:
            continue
        said = f"the gate {gate.name} is red before any change: it {ran.verdict}."
        tests, tail = runner.inventory(ran), last_lines(ran.tail, 8)
        if run.settings.tolerate_base_failures and tests and tests.red and all(tests.red):
            run.ledger.warn(f"{said} Exactly these may go on failing: {some(tests.red)}.", of_crew=True)
        elif _is_dropped(run, gate, ran):
            run.ledger.warn(
                f"{said} It was only detected, so this run goes without it. "
                f"To choose the gates, run `crewline init`.\n{tail}".strip(),
                of_crew=True,
            )
        else:
            held = (
                "No task within its `paths` lands, and the run can't end," if gate.paths else "No task lands"
            )
            run.ledger.warn(
                f"{said} {held} until it is green. If it needs ignored files or installed packages, "
                f"set `carry` or `setup` in {run.crew.settings_file}.\n{tail}".strip(),
                until_landing=True,
                of_crew=not run.state.landed_commits,  # or a new crew would revive what a landing ended
            )
            needs = await blocking(_needs, run, gate, ran) if is_new else []
            _ask_if_lacking(run, gate, said, needs)
    return _without_dropped(run, outcome)


def _with_idle_paths(run: Run) -> list[Gate]:
    files = [entry.path for entry in run.repo.entries(run.state.started.base)]
    return [gate for gate in run.settings.gates if not covering([gate], files)]


def as_base_left_it(run: Run) -> Run:
    """What `check_base` gave, for a crew that has since been replaced. It runs nothing."""
    outcome = next((each for each in _recorded(run) if _is_usable(run, each)), None)
    return _without_dropped(run, outcome) if outcome else run


def begin_base(run: Run) -> bool:
    """Let the base's gates run in the background. False if `check_base` has nothing to wait for."""
    if not (run.settings.gates or run.settings.setup) or any(_recorded(run)):
        return False
    job = _base_job(run, _base_cursor(run).key("gates"))
    if GreenTrees(run.repo, run.state.journal).recall(job):
        return False
    run.executor.expect(job)
    if not run.state.journal.is_shared:
        note = "setup and the base's gates go on in the background, also while the run waits"
        run.ledger.record(StepFinished(key=keys.under(keys.BASE, "ahead"), value=None, note=note))
    return True


async def outcome_at_base(run: Run) -> GateOutcome | None:
    """How the gates ended on the base, in this run. They are run now, if that was only remembered."""
    if not is_base_remembered(run):
        return next((each for each in _recorded(run) if not each.setup_failed), None)
    key, base = keys.under(keys.base_step(run.frozen.gates_version), "again"), run.state.started.base
    async with run.throttle.baseline:
        if not (outcome := run.ledger.result(key, GateOutcome)):
            job = gate_job(run, key, None, base, run.settings.gates)
            outcome = await run_job(run, job, "on the base, which was only remembered as green")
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


def _is_dropped(run: Run, gate: Gate, ran: GateRun) -> bool:
    return run.crew.gates_detected and not gate.is_test and not ran.green


def _without_dropped(run: Run, outcome: GateOutcome) -> Run:
    pairs = zip(run.settings.gates, outcome.runs, strict=True)
    kept = [gate for gate, ran in pairs if not _is_dropped(run, gate, ran)]
    return replace(run, frozen=run.frozen.with_settings(gates=kept))


def _is_usable(run: Run, outcome: GateOutcome) -> bool:
    """A replay may have copied the outcome of other gates."""
    names = [gate.name for gate in run.settings.gates]
    return [ran.name for ran in outcome.runs] == names and not outcome.setup_failed


async def _base_outcome(at: Cursor) -> tuple[str, GateOutcome, bool]:
    """The key and outcome of the gates' run, and whether it was made just now."""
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
                f"then: {_resume(run)}"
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
        note = "the base is green: the gates have passed on these files within the last hours"
        run.ledger.record(StepFinished.of(job.key, outcome, note=note))
        return outcome
    outcome = await run_job(run, job)
    green_trees.remember(job, outcome)
    return outcome


def _resume(run: Run) -> str:
    return f"crewline resume {run.id} --current-crew"


def _needs(run: Run, gate: Gate, ran: GateRun) -> list[str]:
    found = lacking(run.repo, run.state.started.base, run.settings, gate, ran)
    program = missing_program(gate, ran)
    return list(dict.fromkeys([f"the program {program}", *found])) if program else found


def _ask_if_lacking(run: Run, gate: Gate, said: str, needs: list[str]) -> None:
    key = keys.under(keys.base_step(run.frozen.gates_version), "lacks", gate.name)
    if needs or key in run.state.asked:
        text = (
            f"{said} It seems to need {some(needs)}, which a clean workspace lacks.\n"
            f"No agent was called. Set `carry` or `setup` in {run.crew.settings_file}, then: {_resume(run)}\n"
            "Or answer to go on anyway."
        )
        hold_run(run, key, ItemKind.STUCK, text, failure=said)
