"""A role: one responsibility, with its prompt."""

from enum import StrEnum

from crewline.model.base import Record, Texts
from crewline.model.contracts import Contract
from crewline.model.policy import Policy
from crewline.model.settings import Effort, Tier


class Layer(StrEnum):
    BUILTIN = "built-in"
    USER = "user"
    PROJECT = "project"


class Knowledge(StrEnum):
    GLOSSARY = "glossary"
    DECISIONS = "decisions"
    MEMORY = "memory"


class Role(Record):
    name: str
    """What workflows call it. By default, the file's stem."""
    description: str = ""
    """What it is for."""
    contract: str | None = None
    """The result it returns. By default `review` where it is a check, and `work` anywhere else."""
    backend: str | None = None
    """The backend that runs it."""
    model: str | None = None
    """Wins over the tier's model where the backend knows it."""
    tier: Tier | None = None
    """The tier to use where the task names none."""
    effort: Effort | None = None
    """How hard its model thinks. It wins over the tier's."""
    tools: list[str] | None = None
    """The tools it may use, by Claude Code's names. By default, all that its job needs."""
    writes: list[str] | None = None
    """Globs of the files it may change. By default a `work` role writes anywhere and others nowhere."""
    rules: Texts = []
    """The files of `rules/` that it is given, by stem. `*`, the default, is all but the built-in ones."""
    knowledge: list[Knowledge] = []
    """What of the project's knowledge its prompt holds."""
    mcp_servers: list[str] = []
    """Those of the settings that it may use."""
    timeout_s: float | None = None
    """The longest that one of its calls may take."""
    max_cost_usd: float | None = None
    """The most that it may cost in one task, or in one step outside a task."""
    on_failure: Policy | None = None
    """What happens when its calls keep failing. By default, a person is asked."""
    fallback: str | None = None
    """The role that then takes over."""
    max_age_s: float | None = None
    """How old a last good result may be."""
    prompt: str
    """The file's body."""
    layer: Layer = Layer.PROJECT
    file: str = ""

    @property
    def policy(self) -> Policy:
        return self.on_failure or (Policy.FALLBACK if self.fallback else Policy.ASK)

    @property
    def is_author(self) -> bool:
        """Whether it may change files as the role of an `agent` step."""
        return self.may_write(self.contract or Contract.WORK)

    def may_write(self, contract: str) -> bool:
        if contract == Contract.REVIEW:
            return False
        return contract == Contract.WORK if self.writes is None else bool(self.writes)
