"""What a role is asked to do, and the checks that its work must pass."""

from dataclasses import dataclass, field, replace

from crewline.engine.context.cursor import Cursor
from crewline.model.checks import Check
from crewline.model.contracts import Contract
from crewline.model.policy import Policy, Require
from crewline.model.role import Role
from crewline.model.workflow import AgentStep


@dataclass(frozen=True)
class Brief:
    """What one call asks of a role."""

    role: Role
    contract: str
    prompt: str = ""
    reviewing: bool = False
    document: str = ""
    """What to review, where that is a result and not a diff."""
    since: str | None = None
    """The commit from which to review, if not the work's base. Empty for the default branch."""
    only_file: str = ""
    require: Require = field(default_factory=Require)
    policy: Policy | None = None
    """For calls that keep failing. By default, the role's."""

    @property
    def has_conversation(self) -> bool:
        """Whether the role goes on from its last call. A reviewer must not be swayed by its own past."""
        return not (self.reviewing or self.only_file or self.contract == Contract.REVIEW)

    @classmethod
    def for_author(cls, role: Role, prompt: str = "") -> "Brief":
        return cls(role, role.contract or Contract.WORK, prompt)


@dataclass(frozen=True)
class Assignment:
    brief: Brief
    checks: list[tuple[Check, Cursor]]
    """Each with the cursor whose names its templates read."""
    save: str = ""
    check_first: bool = False

    @classmethod
    def of(cls, at: Cursor, step: AgentStep) -> "Assignment":
        brief = Brief.for_author(at.run.crew.roles[step.agent], at.render(step.prompt))
        brief = replace(brief, require=step.require, policy=step.on_failure)
        return cls(brief, [(check, at) for check in step.until], step.save, step.check_first)
