"""Decides what a gate that is red before any change means for the run, and tells the person."""

from crewline.engine.asking import block_run
from crewline.engine.context import Run
from crewline.jobs.missing_programs import missing_program
from crewline.model import keys
from crewline.model.decisions import ItemKind
from crewline.model.inventory import Inventory
from crewline.model.jobs import GateRun
from crewline.model.settings import Gate
from crewline.model.text import last_lines, some
from crewline.process.threads import blocking
from crewline.workspace.lacking import lacking


async def report_red_gate(run: Run, gate: Gate, ran: GateRun, tests: Inventory | None, is_new: bool) -> None:
    """Warn about the gate, and ask a person if the workspace seems to lack something that it needs.

    `is_new` says that the gate ran just now, and was not read from a checkpoint.
    """
    problem = f"the gate {gate.name} is red before any change: it {ran.verdict}."
    tail = last_lines(ran.tail, 8)
    if run.settings.tolerate_base_failures and tests and tests.red and all(tests.red):
        run.ledger.warn(f"{problem} Only these tests may keep failing: {some(tests.red)}.", of_crew=True)
    elif is_dropped(run, gate, ran):
        run.ledger.warn(
            f"{problem} You did not configure this gate (crewline detected it), so this run goes without it. "
            f"To choose the gates, run `crewline init`.\n{tail}".strip(),
            of_crew=True,
        )
    else:
        blocked = (
            "No task within its `paths` lands, and the run can't end," if gate.paths else "No task lands"
        )
        run.ledger.warn(
            f"{problem} {blocked} until it is green. If it needs ignored files or installed packages, "
            f"set `carry` or `setup` in {run.crew.settings_file}.\n{tail}".strip(),
            until_landing=True,
            # After a landing has ended this warning, a new crew must not bring it back.
            of_crew=not run.state.landed_commits,
        )
        needs = await blocking(_needs, run, gate, ran) if is_new else []
        _ask_if_lacking(run, gate, problem, needs)


def is_dropped(run: Run, gate: Gate, ran: GateRun) -> bool:
    """Whether the run goes without this gate: it is red, runs no tests, and was only detected."""
    return run.crew.gates_detected and not gate.is_test and not ran.green


def resume_command(run: Run) -> str:
    return f"crewline resume {run.id} --current-crew"


def _needs(run: Run, gate: Gate, ran: GateRun) -> list[str]:
    """What a red gate seems to need that a clean workspace lacks."""
    found = lacking(run.repo, run.state.started.base, run.settings, gate, ran)
    program = missing_program(gate, ran)
    return list(dict.fromkeys([f"the program {program}", *found])) if program else found


def _ask_if_lacking(run: Run, gate: Gate, problem: str, needs: list[str]) -> None:
    key = keys.under(keys.base_step(run.frozen.gates_version), "lacks", gate.name)
    if needs or key in run.state.asked:
        text = (
            f"{problem} It seems to need {some(needs)}, which a clean workspace lacks.\n"
            f"No agent was called. Set `carry` or `setup` in {run.crew.settings_file}, "
            f"then: {resume_command(run)}\n"
            "To continue anyway, answer with any text."
        )
        block_run(run, key, ItemKind.STUCK, text, failure=problem)
