"""Which model a call asks its backend for."""

from crewline.backends.table import BACKENDS
from crewline.model.role import Role
from crewline.model.settings import BackendSettings


def model_for(role: Role, backend: BackendSettings, tier_model: str | None) -> str | None:
    """A role's own model may be meant for another tool, so it counts only where the backend knows it."""
    own = role.model if role.model and BACKENDS[backend.kind].knows(role.model) else None
    return own or tier_model or backend.model
