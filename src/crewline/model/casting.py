"""Which backend and model play a role."""

from crewline.model.role import Role
from crewline.model.settings import ONE_REVIEWER, TWO_REVIEWERS, Settings, Tier, TierSettings

_ROUTINE_ROLES = ("documenter", "knowledge-keeper")


def cast(settings: Settings, role: Role, tier: Tier | None) -> TierSettings:
    """The backend, model and effort that play a role. A tier's model applies only on that tier's backend."""
    is_routine = settings.has_auto_review and role.name in _ROUTINE_ROLES and Tier.JUNIOR in settings.tiers
    usual = Tier.JUNIOR if is_routine else Tier.MIDDLE
    chosen = settings.tiers.get(tier or role.tier or usual, TierSettings())
    tier_backend = chosen.backend or settings.backend
    backend = role.backend or tier_backend
    model = chosen.model if backend == tier_backend else None
    return TierSettings(backend=backend, model=model, effort=role.effort or chosen.effort)


def reviewers_for(settings: Settings, tier: Tier | None, is_large: bool = False) -> list[str]:
    needs_two = is_large or tier in (Tier.SENIOR, Tier.CRITICAL)
    return settings.reviewers(TWO_REVIEWERS if needs_two else ONE_REVIEWER)


def promoted(tier: Tier | None) -> Tier:
    """The tier of a task after a failed round. Only a person makes a task critical."""
    if tier is Tier.CRITICAL:
        return tier
    return Tier.MIDDLE if tier is Tier.JUNIOR else Tier.SENIOR


def stronger(settings: Settings, tier: Tier | None) -> Tier | None:
    """The next tier up that the settings define."""
    order = list(Tier)
    return next(
        (each for each in order[order.index(tier or Tier.MIDDLE) + 1 :] if each in settings.tiers), None
    )
