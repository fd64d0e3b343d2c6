"""What becomes of a step that gave up: the five failure policies."""

import json
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pydantic import JsonValue

from crewline.engine.scope import Rounds, Scope
from crewline.engine.signals import Failed, GaveUp
from crewline.model.base import Record, digest
from crewline.model.events import Degraded
from crewline.model.policy import Policy
from crewline.model.text import headline

Attempt = Callable[[], Awaitable[JsonValue]]


class Kept(Record):
    result: JsonValue = None
    age_s: float | None = None
    """None if there was none."""


@dataclass(frozen=True)
class Guard:
    policy: Policy
    max_age_s: float | None = None
    fallback: Attempt | None = None
    subject: str = ""
    """What was asked. A last good result serves only the same question."""


async def guarded(scope: Scope, guard: Guard, attempt: Attempt) -> JsonValue:
    start = scope.base, scope.commit, scope.summary
    name = f"result/{digest(scope.frame.workflow, scope.step, scope.task_id or '', guard.subject, length=32)}"
    while True:
        try:
            result = await attempt()
        except GaveUp as gave_up:
            if guard.policy is Policy.ASK:
                scope.stuck(f"{gave_up}\nAnswer to try again.", Policy.ASK)
                continue
            scope.move(*start[:2])  # half-done work must not land
            scope.summary, scope.objections, scope.rounds = start[2], [], Rounds()
            return await _instead(scope, guard, name, str(gave_up))
        if guard.policy is Policy.LAST_GOOD:
            await _keep(scope, name, result)
        return result


def degrade(scope: Scope, policy: str, instead: str, cause: str, who: str = "") -> None:
    where = f"{scope.task_id}, {scope.step}" if scope.task else scope.step
    text = f"{where}: {instead}, since {headline(cause, 300)}"
    key = scope.key(f"{who}degraded")
    scope.run.ledger.record(Degraded(key=key, task=scope.task_id, policy=policy, text=text))


async def _instead(scope: Scope, guard: Guard, name: str, cause: str) -> JsonValue:
    match guard.policy:
        case Policy.SKIP:
            degrade(scope, guard.policy, "it was skipped", cause)
            return {}
        case Policy.FALLBACK if guard.fallback:
            degrade(scope, guard.policy, "its fallback was used", cause)
            return await guard.fallback()
        case Policy.LAST_GOOD:
            kept = await _last_good(scope, name)
            if kept.age_s is None or kept.age_s > (guard.max_age_s or 0):
                raise Failed(f"{cause}\nThere is no good result from the last {guard.max_age_s:g} s to use.")
            degrade(scope, guard.policy, f"a result from {kept.age_s:.0f} s earlier was used", cause)
            scope.age_s = kept.age_s
            return kept.result
    raise Failed(cause)


async def _keep(scope: Scope, name: str, result: JsonValue) -> None:
    async def share() -> Kept:
        journal = scope.run.ledger.journal
        journal.share(name, journal.put(json.dumps(result)))
        return Kept()

    # As a step, or each resume would make an old result look new.
    await scope.run.ledger.step(scope.key("good"), Kept, share)


async def _last_good(scope: Scope, name: str) -> Kept:
    async def look() -> Kept:
        journal = scope.run.ledger.journal
        for at, blob in journal.shared(name, 1):
            return Kept(result=json.loads(journal.get(blob)), age_s=time.time() - at)
        return Kept()

    return await scope.run.ledger.step(scope.key("last-good"), Kept, look)
