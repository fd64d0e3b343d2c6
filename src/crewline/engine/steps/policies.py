"""The five failure policies, which decide what happens after a step gives up."""

import json
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pydantic import JsonValue

from crewline.engine.asking import ANSWER_TO_RETRY, ask_for_rounds, ask_to_continue
from crewline.engine.context import Cursor, Rounds, Work
from crewline.engine.signals import Failed, GaveUp
from crewline.journal.journal import Journal
from crewline.model.base import Record, digest
from crewline.model.policy import Policy

Action = Callable[[], Awaitable[JsonValue]]


class LastGood(Record):
    result: JsonValue = None
    age_s: float | None = None
    """None if there is no good result."""


@dataclass(frozen=True)
class OnFailure:
    policy: Policy
    max_age_s: float | None = None
    fallback: Action | None = None
    question: str = ""
    """What the step was asked. A last good result is reused only for the same question."""
    has_author: bool = False


async def with_policy(at: Cursor, work: Work, on_failure: OnFailure, attempt: Action) -> JsonValue:
    """Call `attempt`, and apply the failure policy if it raises `GaveUp`."""
    journal = at.run.state.journal
    name = f"result/{digest(at.frame.workflow, at.step, at.task_id or '', on_failure.question, length=32)}"
    while True:
        try:
            result = await attempt()
            break
        except GaveUp as gave_up:
            if on_failure.policy is Policy.FAIL:  # the work is kept, for `retry` to continue from
                raise Failed(str(gave_up)) from None
            base, commit, summary, proposed = work.before_step
            # A person's rejection may be about earlier steps' work, which skipping this step would land.
            hides_refusal = at.attempt.unfinished.was_refused and commit != base and not on_failure.fallback
            if on_failure.policy is not Policy.ASK and not hides_refusal:
                work.proposed = proposed
                work.move(at, commit, base)  # half-done work must not land
                work.summary, work.rounds, at.history.objections = summary, Rounds(), []
                at.attempt.unfinished.result = None
                return await _instead(at, on_failure, name, str(gave_up))
            if on_failure.has_author:
                ask_for_rounds(at, work, str(gave_up), ANSWER_TO_RETRY)
            else:
                ask_to_continue(at, work, f"{gave_up}\n{ANSWER_TO_RETRY}")
    if on_failure.policy is Policy.LAST_GOOD:
        # This is a checkpoint, since otherwise each resume would make an old result look new.
        await at.run.ledger.checkpoint(at.key("good"), LastGood, lambda: _share(journal, name, result))
    return result


async def _instead(at: Cursor, on_failure: OnFailure, name: str, cause: str) -> JsonValue:
    """The result that the policy supplies in place of the failed step's."""
    policy, ledger, journal = on_failure.policy, at.run.ledger, at.run.state.journal
    if policy is Policy.SKIP:
        at.degrade(policy, "it was skipped", cause)
        return {}
    if policy is Policy.FALLBACK and on_failure.fallback:
        at.degrade(policy, "its fallback was used", cause)
        return await on_failure.fallback()
    if policy is Policy.LAST_GOOD:
        last = await ledger.checkpoint(at.key("last-good"), LastGood, lambda: _last_good(journal, name))
        if last.age_s is None or last.age_s > (on_failure.max_age_s or 0):
            raise Failed(f"{cause}\nThere is no good result from the last {on_failure.max_age_s:g} s to use.")
        at.degrade(policy, f"a result from {last.age_s:.0f} s earlier was used", cause)
        at.history.reused_age_s = last.age_s
        return last.result
    raise Failed(cause)


def _share(journal: Journal, name: str, result: JsonValue) -> LastGood:
    journal.share(name, journal.put(json.dumps(result)))
    return LastGood()


def _last_good(journal: Journal, name: str) -> LastGood:
    for made_at, blob in journal.shared(name, 1):
        return LastGood(result=json.loads(journal.get(blob)), age_s=time.time() - made_at)
    return LastGood()
