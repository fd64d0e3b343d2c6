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
    """The text to review, when the review is of a result and not of a diff."""
    since: str | None = None
    """The commit from which to review. None means the work's base, and "" the default branch."""
    only_file: str = ""
    """The one file that this call should fix, for a `per_file` check."""
    require: Require = field(default_factory=Require)
    policy: Policy | None = None
    """What to do if the calls keep failing. None means the role's own policy."""

    @property
    def has_conversation(self) -> bool:
        """Whether the role continues its last conversation. Reviewers start clean, so as to stay unbiased."""
        return not (self.reviewing or self.only_file or self.contract == Contract.REVIEW)

    @property
    def writes_code(self) -> bool:
        return self.contract == Contract.WORK and self.role.may_write(self.contract)

    @classmethod
    def for_author(cls, role: Role, prompt: str = "") -> "Brief":
        return cls(role, role.contract or Contract.WORK, prompt)


@dataclass(frozen=True)
class Assignment:
    """A brief, and the checks that the role's work must pass."""

    brief: Brief
    checks: list[tuple[Check, Cursor]]
    """Each check, with the cursor that supplies the values for its templates."""
    save: str = ""
    check_first: bool = False

    @classmethod
    def of(cls, at: Cursor, step: AgentStep) -> "Assignment":
        brief = Brief.for_author(at.run.crew.roles[step.agent], at.render(step.prompt))
        brief = replace(brief, require=step.require, policy=step.on_failure)
        return cls(brief, [(check, at) for check in step.until], step.save, step.check_first)
