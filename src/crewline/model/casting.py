"""Which backend and model play a role."""

from crewline.model.role import Role
from crewline.model.settings import Settings, Tier, TierSettings


def cast(settings: Settings, role: Role, tier: Tier | None) -> tuple[str | None, str | None]:
    """The backend's name, and the tier's model if it is meant for that backend."""
    chosen = settings.tiers.get(tier or role.tier or Tier.MIDDLE, TierSettings())
    tier_backend = chosen.backend or settings.backend
    backend = role.backend or tier_backend
    return backend, chosen.model if backend == tier_backend else None


def promoted(tier: Tier | None) -> Tier:
    """After a failed round. Only a person makes a task critical."""
    return Tier.MIDDLE if tier is Tier.JUNIOR else tier if tier is Tier.CRITICAL else Tier.SENIOR


def stronger(settings: Settings, tier: Tier | None) -> Tier | None:
    """The next tier up that the settings define."""
    order = list(Tier)
    return next(
        (each for each in order[order.index(tier or Tier.MIDDLE) + 1 :] if each in settings.tiers), None
    )
