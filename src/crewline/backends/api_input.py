"""The input that the `api` backend writes for its agent process."""

from crewline.backends.grants import Grant
from crewline.model.base import Record


class ApiAgentInput(Record):
    model: str
    prompt: str
    instructions: str | None
    """The repository's CLAUDE.md and AGENTS.md."""
    grant: Grant
    withheld: list[str]
    """Variables that the agent's commands don't inherit, such as the model's key.

    The commands run as the same user, so a determined one could still read them from the agent's process.
    """
    command_timeout_s: float
    max_cost_usd: float | None
