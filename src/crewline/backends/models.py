"""Which model a call asks its backend for."""

from crewline.backends.table import BACKENDS
from crewline.model.role import Role
from crewline.model.settings import BackendSettings


def model_for(role: Role, backend: BackendSettings, tier_model: str | None) -> str | None:
    """The role's model if this backend knows it, then the tier's, then the backend's.

    A role's `model` may have been written for another tool.
    """
    own = role.model if role.model and BACKENDS[backend.kind].knows(role.model) else None
    return own or tier_model or backend.model
