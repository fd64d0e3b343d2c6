"""What the `api` backend tells its agent."""

from crewline.backends.grants import Grant
from crewline.model.base import Record


class ApiOrder(Record):
    model: str
    prompt: str
    instructions: str | None
    """The repository's notes for agents."""
    grant: Grant
    withheld: list[str]
    """Variables that its commands don't get."""
    command_timeout_s: float
    max_cost_usd: float | None
