"""Runs, checks and undoes effects: the commands that change something outside the workspaces.

The intent is recorded before a command starts. If the outcome is in doubt, the effect's `check` runs before
another try.
"""

import sys

from crewline.engine.context import Run
from crewline.jobs.effect_run import EffectRun
from crewline.model import keys
from crewline.model.base import Command
from crewline.model.events import Degraded, Effected, EffectState, JobStarted, StepFinished
from crewline.model.jobs import Effect, GateOutcome, GateRun
from crewline.model.text import headline, last_lines

_CANT_RUN = (126, 127)
"""The shell's exit codes for a command that it could not start."""


async def run_once(run: Run, key: str, effect: Effect, command: Command, name: str) -> GateRun:
    """Run the command at most once under this key, whichever process is killed and whenever."""
    if recorded := run.ledger.result(key, GateOutcome):
        return recorded.runs[0]
    journal = run.state.journal
    job = EffectRun(journal, run.id, key, name)
    ran = await job.adopt()
    if not ran and key in run.state.jobs and journal.is_shared:  # it began on another machine
        no_log = journal.put("")
        ran = GateRun(name=name, exit_code=None, log=no_log, tail="", interrupted=True, may_go_on=True)
    if not ran:
        given = journal.put(effect.model_dump_json())
        run.ledger.record(JobStarted(key=key, task=effect.task, label=name, job=given))
        env = {"CREWLINE_KEY": effect.key, "CREWLINE_RUN": run.id, "CREWLINE_PYTHON": sys.executable}
        ran = await job.make(command, run.repo.root, env, effect.stdin, effect.timeout_s)
    note = f"{name} {'was cut short' if ran.exit_code is None else ran.verdict}"
    run.ledger.record(StepFinished.of(key, GateOutcome(runs=[ran]), effect.task, note))
    job.forget()
    return ran


async def has_happened(run: Run, key: str, effect: Effect) -> bool | None:
    """What the effect's `check` says, or None if it can't tell. An interrupted check is tried again."""
    if not effect.check:
        return None
    for try_key in _tries(key):
        ran = await run_once(run, try_key, effect, effect.check, f"the check of {effect.step}")
        if ran.exit_code is not None:
            return None if ran.exit_code in _CANT_RUN else ran.green
    return None


def record_effect(run: Run, key: str, effect: Effect, state: EffectState) -> None:
    undo = effect.undo if state in (EffectState.DONE, EffectState.FOUND) else None
    event = Effected(key=key, step=effect.step, task=effect.task, state=state, effect=effect, undo=undo)
    run.ledger.record(event)


async def undo_all(run: Run) -> str:
    """Undo the effects, newest first. Returns a line for each undo that failed."""
    failed = []
    for done in run.state.effects[::-1]:
        if done.undo:
            key = keys.under(done.key, "undo")
            problem = await _undo(run, key, done.effect, done.undo)
            record_effect(run, key, done.effect, EffectState.UNDO_FAILED if problem else EffectState.UNDONE)
            if problem:
                text = f"UNDO FAILED: {done.step} may still be in effect (key {done.effect.key}): {problem}"
                run.ledger.record(Degraded(key=key, task=done.task, policy="undo", text=text))
                run.ledger.warn(text)
                failed.append(f"{text}\n")
    return "".join(failed)


def _tries(key: str) -> list[str]:
    return [keys.counted(key, number) for number in (1, 2, 3)]


async def _undo(run: Run, key: str, effect: Effect, command: Command) -> str | None:
    """Run the undo command. Returns what went wrong, or None."""
    for try_key in _tries(key):
        ran = await run_once(run, try_key, effect, command, f"the undo of {effect.step}")
        if ran.exit_code is not None:
            return None if ran.green else f"its undo {ran.verdict}. {headline(last_lines(ran.tail, 1), 200)}"
        remains = await has_happened(run, keys.under(try_key, "check"), effect)
        if remains is None or (remains and ran.may_go_on):
            return "its undo was cut short, and no `check` could tell whether it finished. Check by hand."
        if not remains:
            return None
    return "its undo was cut short three times. Undo the effect by hand."
