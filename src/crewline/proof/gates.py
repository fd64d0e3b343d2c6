"""The gates, on a clean copy of the tree."""

import re

from crewline.model.inventory import Inventory, pooled
from crewline.model.jobs import GateOutcome, GateRun
from crewline.model.packages import is_inside
from crewline.model.proof import Objection
from crewline.model.settings import Gate, Settings
from crewline.model.text import plain, some
from crewline.proof.subject import Runner, Subject


def red_gates(outcome: GateOutcome, gates: list[Gate]) -> list[Objection]:
    commands = {gate.name: f"$ {gate.command_from_top}\n" for gate in gates}
    objections = []
    for run in outcome.red:
        source = "setup" if outcome.setup_failed else f"the gate {run.name}"
        text = f"{source} {run.verdict}, on a clean copy of the work.\n{commands.get(run.name, '')}{run.tail}"
        objections.append(Objection(source=source, text=text.strip(), logs=log_of(run), gate=run.name))
    return objections


def log_of(run: GateRun, suffix: str = "") -> dict[str, str]:
    return {re.sub(r"[^\w-]", "_", run.name)[:60] + f"{suffix}.log": run.log}


def _beyond_the_gates(subject: Subject) -> list[str]:
    """A package's own gates replace the top's, so nothing checks what a change does outside it."""
    package, gates = subject.package, [*subject.settings.gates, *subject.left_out]
    if not (package and gates and all(is_inside(package, f"{gate.dir}/") for gate in gates)):
        return []
    return [path for path in subject.candidate.changed if not is_inside(package, path)]


async def gates_pass(subject: Subject) -> list[Objection]:
    gates = [*subject.settings.gates, *subject.verify]
    if beyond := _beyond_the_gates(subject):
        said = f"only the gates of {subject.package} ran, but the change is also outside it"
        subject.warnings.append(f"{said}: {plain(some(beyond))}. Run the repository's own checks on it.")
    if names := [gate.name for gate in subject.left_out]:
        subject.facts.append(
            f"Left for the final head, since the change is outside their `paths`: {some(names, 20)}."
        )
    if not gates:
        subject.facts.append(f"There is no gate{' for this change' if names else ''}, so nothing was run.")
        if subject.gates_passed:
            subject.gates_passed(GateOutcome(runs=[]))
        return []
    subject.outcome, red, subject.flaky = await judge(
        subject.runner, subject.settings, subject.candidate.commit, gates, subject.warnings, subject.retries
    )
    if subject.gates_passed and not red.runs:
        subject.gates_passed(subject.outcome)
    for gate, run in zip(gates, subject.outcome.runs, strict=False):
        how = "passed on a clean copy" if run.green else "fails only in tests that failed before the change"
        subject.facts.append(f"The gate {gate.name} {how}.")
    return red_gates(red, gates)


async def judge(
    runner: Runner,
    settings: Settings,
    commit: str,
    gates: list[Gate],
    warnings: list[str],
    retries: bool = True,
) -> tuple[GateOutcome, GateOutcome, list[str]]:
    """How the gates ended, those runs of them that count as red, and the tests that proved flaky."""
    outcome = await runner.gates("gates", commit, gates)
    if outcome.setup_failed:
        return outcome, outcome, []
    red = [run for run in outcome.red if not await _is_tolerated(runner, settings, run, warnings)]
    tests = {gate.name for gate in gates if gate.is_test}
    # With another gate red, an agent is paid anyway. A time-out is too dear to sit through twice.
    if retries and red and all(run.name in tests and run.exit_code is not None for run in red):
        again = await runner.gates("again", commit, gates)
        if all([await _is_tolerated(runner, settings, run, warnings) for run in again.red]):
            warnings += [_flaky(run, runner.inventory(run)) for run in red]
            return again, GateOutcome(runs=[]), [*filter(None, pooled(map(runner.inventory, red)).red)]
    return outcome, GateOutcome(runs=red), []


def _flaky(run: GateRun, inventory: Inventory | None) -> str:
    names = some([name for name in inventory.red if name]) if inventory else ""
    return f"the gate {run.name} is flaky: it failed, then passed on the same files" + (
        f" ({names})." if names else "."
    )


async def _is_tolerated(runner: Runner, settings: Settings, run: GateRun, warnings: list[str]) -> bool:
    now = runner.inventory(run)
    if not (settings.tolerate_base_failures and now and now.red and all(now.red)):
        return False
    before = runner.inventory((await runner.baseline()).of(run.name))
    if not before or not set(now.red) <= set(before.red):
        return False
    warnings.append(f"tolerated, since they failed at the base too: {some(sorted(set(now.red)))}.")
    return True
