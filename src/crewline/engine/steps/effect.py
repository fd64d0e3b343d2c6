"""`effect`: a change outside the workspaces, which happens once."""

import asyncio

from pydantic import JsonValue

from crewline.engine.effects import has_happened, note, once
from crewline.engine.freshness import check_fresh
from crewline.engine.policies import Guard, guarded
from crewline.engine.scope import Scope
from crewline.engine.signals import GaveUp, Returned
from crewline.engine.steps.run import filled
from crewline.model.base import digest
from crewline.model.decisions import Choice, ItemKind, Shown
from crewline.model.events import EffectState
from crewline.model.jobs import Effect
from crewline.model.policy import Autonomy, Policy
from crewline.model.syntax.templates import render
from crewline.model.text import fenced, last_lines, typed
from crewline.model.workflow import EffectStep

TRANSIENT = 75
"""EX_TEMPFAIL, by which a command says that it is worth another try."""


async def effect_step(scope: Scope, step: EffectStep) -> JsonValue:
    run, key, autonomy = scope.run, scope.key("effect"), scope.frame.autonomy
    effect = Effect(
        key=digest(scope.frame.workflow, run.id, run.started.frozen, key, length=32),
        step=step.id,
        task=scope.task_id,
        command=filled(step.effect, scope),
        stdin=render(step.stdin, scope.values()),
        check=step.check and filled(step.check, scope),
        undo=step.undo and filled(step.undo, scope),
        timeout_s=step.timeout_s or run.settings.limits.gate_timeout_s,
    )
    is_final = not (step.undo or step.reversible)
    asks = autonomy & {Autonomy.MANUAL, Autonomy.DRAFT}
    if holds := autonomy & {Autonomy.SHADOW, *([Autonomy.REVERSIBLE] if is_final else [])}:
        note(run, key, effect, EffectState.RECORDED)
        run.ledger.warn(f"the effect {step.id} was only recorded, since autonomy is {min(holds)}.")
        return {"output": "", "key": effect.key, "happened": False}
    if is_final or asks:
        why = "It can't be undone." if is_final else f"Autonomy is {min(asks)}."
        decision = scope.ask(ItemKind.EFFECT, f"Carry out {step.id}? {why}\n{_shown(effect)}")
        if decision.choice is not Choice.APPROVE:
            raise Returned(decision.text)

    async def attempt() -> JsonValue:
        await check_fresh(scope, step)
        return {"output": await _perform(scope, step, key, effect), "key": effect.key, "happened": True}

    return await guarded(scope, Guard(step.on_failure or Policy.FAIL), attempt)


async def _perform(scope: Scope, step: EffectStep, key: str, effect: Effect) -> str:
    run, failures, is_retry = scope.run, 0, False
    while True:
        try_key = scope.key("try")
        is_new = try_key not in run.ledger.results
        if try_key not in run.ledger.jobs:
            run.go_on()
        # A person asked for this try, and may have finished the job by hand.
        if scope.failures[key] and not is_retry and await has_happened(run, f"{try_key}/before", effect):
            note(run, key, effect, EffectState.FOUND)
            return ""
        ran = await once(run, try_key, effect, effect.command, step.id)
        if ran.green:
            note(run, key, effect, EffectState.DONE)
            return run.ledger.journal.get(ran.log)
        scope.failures[key] += 1
        cause = f"the effect {step.id} {ran.verdict}.\n{last_lines(ran.tail, 15)}".strip()
        if ran.exit_code not in (None, TRANSIENT):
            raise GaveUp(cause)
        happened = await has_happened(run, f"{try_key}/check", effect)
        is_unknown = happened is None and (ran.exit_code is None or effect.check)
        if is_unknown or (ran.may_go_on and not happened):
            happened = _person_knows(scope, effect)
        if happened:
            note(run, key, effect, EffectState.FOUND)
            return ""
        is_retry = True
        failures += not ran.interrupted  # our own crash is no fault of the effect's
        if failures > step.retries:
            raise GaveUp(cause)
        if is_new and ran.exit_code == TRANSIENT:
            await asyncio.sleep(min(2 ** (failures - 1), 60))


def _person_knows(scope: Scope, effect: Effect) -> bool:
    text = (
        f"Nobody knows whether {effect.step} happened: it was cut short, and no `check` can tell.\n"
        "Look at its target. Approve to run it again; or answer, with any words, if it has happened.\n"
        f"Its key is {effect.key}.\n{_shown(effect)}"
    )
    decision = scope.ask(ItemKind.EFFECT, text, shown=Shown(in_doubt=True))
    if decision.choice is Choice.REJECT:
        raise GaveUp(
            f"the outcome of {effect.step} is unknown, and a person rejected another try: {decision.text}"
        )
    return decision.choice is Choice.ANSWER


def _shown(effect: Effect) -> str:
    return fenced(f"$ {typed(effect.command)}") + (
        f"\nwith this input:\n{fenced(effect.stdin)}" if effect.stdin else ""
    )
