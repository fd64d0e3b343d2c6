"""Runs the gates and the task's `verify` on a clean copy of the tree, which has no ignored files."""

import re

from crewline.model.inventory import Inventory, pooled
from crewline.model.jobs import GateOutcome, GateRun
from crewline.model.packages import is_inside
from crewline.model.proof import Objection
from crewline.model.settings import Gate, Settings
from crewline.model.text import plain, some
from crewline.proof.subject import Runner, Subject


def red_gates(outcome: GateOutcome, gates: list[Gate]) -> list[Objection]:
    """An objection for each red gate. The engine and the reports match on the wording of its first line."""
    commands = {gate.name: f"$ {gate.command_from_top}\n" for gate in gates}
    objections = []
    for run in outcome.red:
        source = "setup" if outcome.setup_failed else f"the gate {run.name}"
        text = f"{source} {run.verdict}, on a clean copy of the work.\n{commands.get(run.name, '')}{run.tail}"
        objections.append(Objection(source=source, text=text.strip(), logs=log_of(run), gate=run.name))
    return objections


def log_of(run: GateRun, suffix: str = "") -> dict[str, str]:
    """The run's log, as an attachment to an objection."""
    return {re.sub(r"[^\w-]", "_", run.name)[:60] + f"{suffix}.log": run.log}


def _changes_outside_package(subject: Subject) -> list[str]:
    """The changed files that no gate checks, since the run uses only the gates of one package."""
    package, gates = subject.package, [*subject.settings.gates, *subject.left_out]
    if not (package and gates and all(is_inside(package, f"{gate.dir}/") for gate in gates)):
        return []
    return [path for path in subject.candidate.changed if not is_inside(package, path)]


async def gates_pass(subject: Subject) -> list[Objection]:
    gates = [*subject.settings.gates, *subject.verify]
    if outside := _changes_outside_package(subject):
        said = f"only the gates of {subject.package} ran, but the change is also outside it"
        subject.warnings.append(f"{said}: {plain(some(outside))}. Run the repository's own checks on it.")
    if names := [gate.name for gate in subject.left_out]:
        subject.facts.append(
            f"These gates run only at the end of the run, since the change is outside their `paths`: "
            f"{some(names, 20)}."
        )
    if not gates:
        subject.facts.append(f"There is no gate{' for this change' if names else ''}, so nothing was run.")
        if subject.gates_passed:
            subject.gates_passed(GateOutcome(runs=[]))
        return []
    subject.outcome, red, subject.flaky = await run_and_assess(
        subject.runner, subject.settings, subject.candidate.commit, gates, subject.warnings, subject.retries
    )
    if subject.gates_passed and not red.runs:
        subject.gates_passed(subject.outcome)
    for gate, run in zip(gates, subject.outcome.runs, strict=False):
        how = "passed on a clean copy" if run.green else "fails only in tests that failed before the change"
        subject.facts.append(f"The gate {gate.name} {how}.")
    return red_gates(red, gates)


async def run_and_assess(
    runner: Runner,
    settings: Settings,
    commit: str,
    gates: list[Gate],
    warnings: list[str],
    retries: bool = True,
) -> tuple[GateOutcome, GateOutcome, list[str]]:
    """Run the gates, and decide which failures count. Red test gates get a second try.

    Gives the outcome, the red runs that count, and the tests that turned out to be flaky. Adds to `warnings`.
    """
    outcome = await runner.gates("gates", commit, gates)
    if outcome.setup_failed:
        return outcome, outcome, []
    red = [run for run in outcome.red if not await _is_tolerated(runner, settings, run, warnings)]
    tests = {gate.name for gate in gates if gate.is_test}
    # No second try if another kind of gate is red, since the work goes back anyway. None after a time-out
    # either, since it would take too long.
    if retries and red and all(run.name in tests and run.exit_code is not None for run in red):
        again = await runner.gates("again", commit, gates)
        if all([await _is_tolerated(runner, settings, run, warnings) for run in again.red]):
            warnings += [_flaky_warning(run, runner.inventory(run)) for run in red]
            return again, GateOutcome(runs=[]), [*filter(None, pooled(map(runner.inventory, red)).red)]
    return outcome, GateOutcome(runs=red), []


def _flaky_warning(run: GateRun, inventory: Inventory | None) -> str:
    names = some([name for name in inventory.red if name]) if inventory else ""
    which = f" ({names})" if names else ""
    return f"the gate {run.name} is flaky: it failed, then passed on the same files{which}."


async def _is_tolerated(runner: Runner, settings: Settings, run: GateRun, warnings: list[str]) -> bool:
    """Whether `tolerate_base_failures` excuses the run: each red test has a name, and was red at the base."""
    now = runner.inventory(run)
    if not (settings.tolerate_base_failures and now and now.red and all(now.red)):
        return False
    before = runner.inventory((await runner.baseline()).of(run.name))
    if not before or not set(now.red) <= set(before.red):
        return False
    warnings.append(f"tolerated, since they failed at the base too: {some(sorted(set(now.red)))}.")
    return True
