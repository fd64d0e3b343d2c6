"""What happens when a step fails, and how much a workflow may do by itself."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat

from crewline.model.base import Form


class Policy(StrEnum):
    FAIL = "fail"
    ASK = "ask"
    FALLBACK = "fallback"
    LAST_GOOD = "last_good"
    SKIP = "skip"


class Autonomy(StrEnum):
    """From the least to the most."""

    MANUAL = "manual"
    """A person approves each step before it starts."""
    SHADOW = "shadow"
    """Effects are only recorded."""
    DRAFT = "draft"
    """A person approves each effect."""
    REVERSIBLE = "reversible"
    """Irreversible effects are only recorded."""
    FULL = "full"
    """A person approves irreversible effects."""


class Require(Form):
    confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    """The least confidence that an agent's result must state."""
    sources: NonNegativeInt = 0
    """How many different sources it must name."""
    fresh_s: PositiveFloat | None = None
    """How old the earlier results that this step reads may be."""


def policy_fault(policy: Policy | None, has_fallback: bool, max_age_s: float | None) -> str | None:
    if policy is Policy.FALLBACK and not has_fallback:
        return '"on_failure: fallback" needs "fallback"'
    if policy is Policy.LAST_GOOD and max_age_s is None:
        return '"on_failure: last_good" needs "max_age_s": how old that result may be'
    if has_fallback and policy not in (None, Policy.FALLBACK):
        return f'"fallback" is never used with "on_failure: {policy}"'
    return None
