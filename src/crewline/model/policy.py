"""What happens when a step fails, and how much a workflow may do by itself."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat

from crewline.model.base import Form


class Policy(StrEnum):
    """What happens when a step has used up its retries.

    `fallback`, `last_good` and `skip` mark the run as degraded, and set aside the files that the failed step
    changed. Whatever the policy, nothing lands without the proof.

    A role's policy covers its failed calls. A step's policy also covers checks that keep objecting. Under any
    policy but `ask`, a usage limit is a failure at once, with no wait for its reset.
    """

    FAIL = "fail"
    """Fail the task or the run. The default for `run` and `effect` steps."""
    ASK = "ask"
    """Wait for a person, whose answer starts another try. The default for `agent` steps."""
    FALLBACK = "fallback"
    """Use `fallback`: another role, or for a `run` step another command."""
    LAST_GOOD = "last_good"
    """Use the step's last good result for the same prompt or command, from any run. Fail if it is older than
    `max_age_s`. Not for steps that change files.
    """
    SKIP = "skip"
    """Continue with an empty result."""


class Autonomy(StrEnum):
    """How much a workflow may do without a person, from the least to the most.

    It also binds the workflows that it calls.
    """

    MANUAL = "manual"
    """A person approves each step before it starts."""
    SHADOW = "shadow"
    """Effects are recorded, and not run."""
    DRAFT = "draft"
    """A person approves each effect."""
    REVERSIBLE = "reversible"
    """Irreversible effects are recorded, and not run."""
    FULL = "full"
    """A person approves irreversible effects."""


class Require(Form):
    """What a step demands of its own result, and of the results that it reads."""

    confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    """The lowest `confidence`, from 0 to 1, that the agent may state. This is only the agent's word."""
    sources: NonNegativeInt = 0
    """How many different `sources` the agent must name. They are not verified."""
    fresh_s: PositiveFloat | None = None
    """How old the earlier results that the step reads may be, in seconds."""


def policy_fault(policy: Policy | None, has_fallback: bool, max_age_s: float | None) -> str | None:
    if policy is Policy.FALLBACK and not has_fallback:
        return '"on_failure: fallback" needs "fallback"'
    if policy is Policy.LAST_GOOD and max_age_s is None:
        return '"on_failure: last_good" needs "max_age_s": how old that result may be'
    if has_fallback and policy not in (None, Policy.FALLBACK):
        return f'"fallback" is never used with "on_failure: {policy}"'
    return None
