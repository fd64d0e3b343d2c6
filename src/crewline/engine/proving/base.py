"""Runs the gates on the run's base, before any agent is paid."""

import re
from dataclasses import replace
from fnmatch import fnmatch

from crewline.engine.asking import hold_run
from crewline.engine.context import Cursor, Run
from crewline.engine.proving.gates import run_gates
from crewline.engine.proving.runner import RecordingRunner
from crewline.model import keys
from crewline.model.decisions import ItemKind
from crewline.model.errors import Fault
from crewline.model.jobs import GateOutcome, GateRun
from crewline.model.settings import Gate
from crewline.model.text import last_lines, some, typed
from crewline.process.threads import blocking
from crewline.proof.hidden import check_collected

_NOT_FOUND = 127
_NO_PROGRAM = re.compile(r"(\S+): (?:command )?not found")
_CACHES = re.compile(r"cache|\.log$|^\.coverage$|^\.DS_Store$|\.egg-info$")


async def check_base(run: Run) -> Run:
    """Gives the run without those detected gates that are red already.

    Any other red gate is only reported, since the task may be to mend it; unless the workspace is the cause.
    """
    gates, base = run.settings.gates, run.state.started.base
    if not gates and not run.settings.setup:
        return run
    key, outcome, is_new = await _base_outcome(Cursor.top(run, keys.BASE))
    runner, dropped = RecordingRunner(run, None, key, base), []
    runner.keep_baseline(base, outcome)
    if run.frozen.hidden_tests:
        check_collected(runner, outcome, await runner.baseline(hidden=True))
    for gate, ran in zip(gates, outcome.runs, strict=True):
        if ran.green:
            continue
        said, tail = (
            f"the gate {gate.name} is red before any change: it {ran.verdict}.",
            last_lines(ran.tail, 8),
        )
        tests = runner.inventory(ran)
        if run.settings.tolerate_base_failures and tests and tests.red and all(tests.red):
            run.ledger.warn(f"{said} Exactly these may go on failing: {some(tests.red)}.")
        elif run.crew.gates_detected and not gate.is_test:
            dropped.append(gate)
            run.ledger.warn(
                f"{said} It was only detected, so this run goes without it. "
                f"To choose the gates, run `crewline init`.\n{tail}".strip()
            )
        else:
            run.ledger.warn(
                f"{said} No task lands until it is green. If it needs ignored files or installed packages, "
                f"set `carry` or `setup` in .ai/crewline.yaml.\n{tail}".strip()
            )
            _ask_if_lacking(run, gate, said, await blocking(_lacking, run, gate, ran) if is_new else [])
    return replace(run, frozen=run.frozen.with_settings(gates=[g for g in gates if g not in dropped]))


async def _base_outcome(at: Cursor) -> tuple[str, GateOutcome, bool]:
    """The key and outcome of the gates' run, and whether it was made just now."""
    run, gates = at.run, at.run.settings.gates
    while True:
        key = at.key("gates")
        is_new = not run.ledger.has(key)
        outcome = await run_gates(run, key, None, run.state.started.base, gates)
        if is_new and outcome.setup_failed:
            ran = outcome.runs[0]
            raise Fault(
                f"`setup` {ran.verdict}, before any change.\n{last_lines(ran.tail, 15)}\n"
                "If the command itself is wrong, set `setup` in .ai/crewline.yaml and start a new run."
            )
        # A replay may have copied the outcome of other gates.
        is_of_these_gates = [ran.name for ran in outcome.runs] == [gate.name for gate in gates]
        if is_new or (is_of_these_gates and not outcome.setup_failed):
            return key, outcome, is_new


def _ask_if_lacking(run: Run, gate: Gate, said: str, lacking: list[str]) -> None:
    key = keys.under(keys.BASE, "lacks", gate.name)
    if lacking or key in run.state.asked:
        text = (
            f"{said} It seems to need {some(lacking)}, which a clean workspace lacks.\n"
            "No agent was called. Set `carry` or `setup` in .ai/crewline.yaml and start a new run, "
            "or answer to go on anyway."
        )
        hold_run(run, key, ItemKind.STUCK, text, failure=said)


def _lacking(run: Run, gate: Gate, ran: GateRun) -> list[str]:
    """What only the checkout has, among the names that the gate or its output mention."""
    command, base = typed(gate.run), run.state.started.base
    scripts = (run.repo.read(base, word) for word in re.findall(r"[\w./-]+\.\w+", command)[:5])
    evidence = "\n".join([command, ran.tail, *(each.decode(errors="replace") for each in scripts if each)])
    evidence = re.sub(r"Cannot find (module|package) '(?![./])", "node_modules ", evidence)
    programs = (_NO_PROGRAM.findall(ran.tail) or command.split())[:1] if ran.exit_code == _NOT_FOUND else []
    found = [f"the program {name}" for name in programs if "/" not in name]
    for path in run.repo.ignored():
        name = path.rstrip("/")
        if _CACHES.search(name) or any(fnmatch(name, glob.rstrip("/")) for glob in run.settings.carry):
            continue
        if path.endswith("/") and run.settings.setup:  # `setup` may well have made its own
            continue
        # A plain word, such as "build", counts only where it is used as a folder.
        spelled = re.escape(name if re.search(r"[._/]", name) else path)
        if re.search(rf"(?<![\w/.])(\./)?{spelled}((?<=/)|(?!\w))", evidence):
            found.append(name)
    return found
