"""A role: one responsibility, with its prompt."""

from enum import StrEnum

from crewline.model.base import Record, Texts
from crewline.model.contracts import Contract
from crewline.model.settings import Tier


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
    contract: Contract | None = None
    """The result it returns. By default `review` where it is a check, and `work` anywhere else."""
    backend: str | None = None
    """The backend that runs it."""
    model: str | None = None
    """Wins over the tier's model where the backend knows it."""
    tier: Tier | None = None
    """The tier to use where the task names none."""
    tools: list[str] | None = None
    """The tools it may use, by Claude Code's names. By default, all that its job needs."""
    writes: list[str] | None = None
    """Globs of the files it may change. By default a `work` role writes anywhere and others nowhere."""
    rules: Texts = []
    """The files of `rules/` that it is given, by stem. `*`, the default, is all but the built-in ones."""
    knowledge: list[Knowledge] = []
    """What of the project's knowledge its prompt holds."""
    prompt: str
    """The file's body."""
    layer: Layer = Layer.PROJECT
    file: str = ""

    @property
    def is_author(self) -> bool:
        """Whether it may change files as the role of an `agent` step."""
        return self.may_write(self.contract or Contract.WORK)

    def may_write(self, contract: Contract) -> bool:
        if contract is Contract.REVIEW:
            return False
        return contract is Contract.WORK if self.writes is None else bool(self.writes)
