"""`effect`: a change outside the workspaces, which happens once."""

import asyncio

from pydantic import JsonValue

from crewline.engine.asking import Answered, Approved, Rejected, ask, ask_to_start
from crewline.engine.context import Cursor, Work
from crewline.engine.effects import has_happened, record_effect, run_once
from crewline.engine.signals import GaveUp
from crewline.engine.steps.freshness import check_fresh
from crewline.engine.steps.policies import OnFailure, with_policy
from crewline.model import keys
from crewline.model.base import digest
from crewline.model.decisions import ItemKind, Shown
from crewline.model.events import EffectState
from crewline.model.jobs import Effect
from crewline.model.policy import Autonomy, Policy
from crewline.model.text import fenced, last_lines, typed
from crewline.model.workflow import EffectStep

_TRANSIENT = 75
"""EX_TEMPFAIL, the exit code by which a command asks to be tried again."""


async def effect_step(at: Cursor, work: Work, step: EffectStep) -> JsonValue:
    run, autonomy, unfinished = at.run, at.frame.autonomy, at.attempt.unfinished
    key = unfinished.effect_key = unfinished.effect_key or at.key("effect")  # the same in every attempt
    effect = Effect(
        key=digest(at.frame.workflow, run.id, run.state.started.frozen, key, length=32),
        step=step.id,
        task=at.task_id,
        command=at.fill(step.effect),
        stdin=at.render(step.stdin),
        check=step.check and at.fill(step.check),
        undo=step.undo and at.fill(step.undo),
        timeout_s=step.timeout_s or run.settings.limits.gate_timeout_s,
    )
    is_irreversible = not (step.undo or step.reversible)
    forbidding = {Autonomy.SHADOW, Autonomy.REVERSIBLE} if is_irreversible else {Autonomy.SHADOW}
    if blocking := autonomy & forbidding:
        record_effect(run, key, effect, EffectState.RECORDED)
        run.ledger.warn(
            f"the effect {step.id} was only recorded, not run, since autonomy is {min(blocking)}."
        )
        return {"output": "", "key": effect.key, "happened": False}
    asking = autonomy & {Autonomy.MANUAL, Autonomy.DRAFT}
    if is_irreversible or asking:
        why = "It can't be undone." if is_irreversible else f"The workflow has `autonomy: {min(asking)}`."
        ask_to_start(at, work, ItemKind.EFFECT, f"Carry out {step.id}? {why}\n{_shown(effect)}")

    async def attempt() -> JsonValue:
        await check_fresh(at, step)
        output = await _perform(at, work, key, effect, step.retries)
        record_effect(run, key, effect, EffectState.FOUND if output is None else EffectState.DONE)
        return {"output": output or "", "key": effect.key, "happened": True}

    return await with_policy(at, work, OnFailure(step.on_failure or Policy.FAIL), attempt)


async def _perform(at: Cursor, work: Work, key: str, effect: Effect, retries: int) -> str | None:
    """Run the effect, with retries. Returns its output, or None if it had already happened."""
    run, failures = at.run, 0
    has_given_up = at.history.failures[key, "effect"] > 0
    while True:
        try_key = at.key("try")
        is_new = not run.ledger.has(try_key)
        if try_key not in run.state.jobs:
            at.check_steering()
            run.check_may_continue()
        # A person asked for this try, and may have finished the job by hand.
        if has_given_up and await has_happened(run, keys.under(try_key, "before"), effect):
            return None
        ran, has_given_up = await run_once(run, try_key, effect, effect.command, effect.step), False
        if ran.green:
            return run.state.journal.get(ran.log)
        at.history.failures[key, "effect"] += 1
        cause = f"the effect {effect.step} {ran.verdict}.\n{last_lines(ran.tail, 15)}".strip()
        if ran.exit_code not in (None, _TRANSIENT):
            raise GaveUp(cause)
        happened = await has_happened(run, keys.under(try_key, "check"), effect)
        is_unknown = happened is None and (ran.exit_code is None or effect.check)
        if is_unknown or (ran.may_go_on and not happened):
            happened = _ask_if_happened(at, work, effect)
        if happened:
            return None
        failures += not ran.interrupted  # a crash of crewline does not count against the effect
        if failures > retries:
            raise GaveUp(cause)
        if is_new and ran.exit_code == _TRANSIENT:
            await asyncio.sleep(min(2 ** (failures - 1), 60))


def _ask_if_happened(at: Cursor, work: Work, effect: Effect) -> bool:
    text = (
        f"Nobody knows whether {effect.step} happened: it was cut short, and no `check` can tell.\n"
        "Check by hand. If it did not happen, approve to run it again. If it did, answer with any text.\n"
        f"Its CREWLINE_KEY is {effect.key}.\n{_shown(effect)}"
    )
    match ask(at, work, ItemKind.EFFECT, text, Shown(in_doubt=True)):
        case Answered():
            return True
        case Approved():
            return False
        case Rejected(reason):
            unknown = f"the outcome of {effect.step} is unknown"
            raise GaveUp(f"{unknown}, and a person rejected another try: {reason}")


def _shown(effect: Effect) -> str:
    stdin = f"\nwith this input:\n{fenced(effect.stdin)}" if effect.stdin else ""
    return fenced(f"$ {typed(effect.command)}") + stdin
