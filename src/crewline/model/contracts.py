"""The results that a role can be asked for."""

from enum import StrEnum
from typing import Literal, Self

from pydantic import field_validator, model_validator

from crewline.model.base import Record, Texts
from crewline.model.task import TaskSpec
from crewline.model.text import headline, texts


class Contract(StrEnum):
    WORK = "work"
    REVIEW = "review"
    INTERVIEW = "interview"
    DOCUMENT = "document"
    PLAN = "plan"


class WorkResult(Record):
    """The result of a role that changes files, such as the developer."""

    status: Literal["done", "progress", "blocked"]
    """`done` if the work is finished, `progress` if it needs another call, or `blocked` to ask a person."""
    summary: str = ""
    """What was done. It becomes the body of the commit message."""
    question: str | None = None
    """With `blocked`, the question for a person."""
    subject: str = ""
    """A proposal for the first line of the commit."""
    tests: dict[str, list[str]] = {}
    """For each of the task's criteria, by its number from 1, the tests that show it, as `FILE::TEST`."""

    @field_validator("subject", mode="before")
    @classmethod
    def _is_optional(cls, given: object) -> str:
        """Drop a subject that is not text, since it is not worth a call to repair."""
        return given if isinstance(given, str) else ""

    @field_validator("tests", mode="before")
    @classmethod
    def _is_read_loosely(cls, given: object) -> dict[str, list[str]]:
        """Drop tests that are given in another shape. Their criteria then count as untested."""
        pairs = given.items() if isinstance(given, dict) else ()
        return {str(key).strip(): [headline(each, 500) for each in texts(names)[:50]] for key, names in pairs}


class Finding(Record):
    """One problem that a reviewer found."""

    severity: Literal["blocker", "major", "minor"]
    """A `blocker` or `major` finding sends the work back, whatever the verdict."""
    message: str
    """What is wrong."""
    path: str | None = None
    """The file that it is in."""
    line: int | None = None
    """The line in that file."""

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part)
        return f"{self.severity}: {place + ': ' if place else ''}{self.message}"


class Review(Record):
    """The result of a reviewer."""

    verdict: Literal["approve", "revise"]
    """The reviewer's conclusion. `revise` needs at least one finding."""
    findings: list[Finding] = []
    """The problems that it found."""

    @model_validator(mode="after")
    def _gives_reasons(self) -> Self:
        if self.verdict == "revise" and not self.findings:
            raise ValueError('"revise" needs at least one finding')
        return self

    @property
    def serious(self) -> list[Finding]:
        """The findings that send work back, whatever the verdict says."""
        return [finding for finding in self.findings if finding.severity != "minor"]


class Interview(Record):
    """One turn of an interview."""

    status: Literal["ask", "done"]
    """`ask` for one more question, or `done`."""
    question: str | None = None
    """With `ask`, the question."""
    recommendation: str | None = None
    """The recommended answer, which `--yes` accepts."""
    summary: str = ""
    """With `done`, what the interview settled."""

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if self.status == "ask" and not self.question:
            raise ValueError('"ask" needs a question')
        return self


class Draft(Record):
    """A result whose author may ask a question instead of finishing it."""

    status: str | None = None
    """`blocked`, to ask a person instead of finishing."""
    question: str | None = None
    """With `blocked`, the question."""

    @model_validator(mode="before")
    @classmethod
    def _may_ask(cls, given: object) -> object:
        is_asking = isinstance(given, dict) and given.get("status") == "blocked" and given.get("question")
        return {"text": "", "tasks": [], **given} if is_asking and isinstance(given, dict) else given


class Document(Draft):
    """A written document, such as a spec."""

    text: str
    """The document, in Markdown."""
    criteria: Texts = []
    """A spec's criteria. By default, the numbered list under "Acceptance criteria" in `text`."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.text.strip() and self.status != "blocked":
            raise ValueError('"text" is empty')
        return self


class Plan(Draft):
    """A list of tasks. It is always checked for cycles and unknown ids."""

    tasks: list[TaskSpec]
    """The tasks."""


ContractResult = WorkResult | Review | Interview | Document | Plan

RESULTS: dict[str, type[ContractResult]] = {
    Contract.WORK: WorkResult,
    Contract.REVIEW: Review,
    Contract.INTERVIEW: Interview,
    Contract.DOCUMENT: Document,
    Contract.PLAN: Plan,
}
