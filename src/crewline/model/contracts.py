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
    status: Literal["done", "progress", "blocked"]
    summary: str = ""
    question: str | None = None
    subject: str = ""
    """A proposal for the first line of the commit."""
    tests: dict[str, list[str]] = {}
    """The tests that show each of the task's criteria, by its number from 1."""

    @field_validator("subject", mode="before")
    @classmethod
    def _is_optional(cls, given: object) -> str:
        """A proposal that is no text is not worth a call to repair it."""
        return given if isinstance(given, str) else ""

    @field_validator("tests", mode="before")
    @classmethod
    def _is_read_loosely(cls, given: object) -> dict[str, list[str]]:
        """Nor is a list of tests in another shape. Its criteria are then untested."""
        pairs = given.items() if isinstance(given, dict) else ()
        return {str(key).strip(): [headline(each, 500) for each in texts(names)[:50]] for key, names in pairs}


class Finding(Record):
    severity: Literal["blocker", "major", "minor"]
    message: str
    path: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part)
        return f"{self.severity}: {place + ': ' if place else ''}{self.message}"


class Review(Record):
    verdict: Literal["approve", "revise"]
    findings: list[Finding] = []

    @model_validator(mode="after")
    def _gives_reasons(self) -> Self:
        if self.verdict == "revise" and not self.findings:
            raise ValueError('"revise" needs at least one finding')
        return self

    @property
    def serious(self) -> list[Finding]:
        """What sends work back. The findings decide, whatever the verdict says."""
        return [finding for finding in self.findings if finding.severity != "minor"]


class Interview(Record):
    status: Literal["ask", "done"]
    question: str | None = None
    recommendation: str | None = None
    summary: str = ""

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if self.status == "ask" and not self.question:
            raise ValueError('"ask" needs a question')
        return self


class Draft(Record):
    """Its author may ask a question in place of finishing it."""

    status: str | None = None
    question: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _may_ask(cls, given: object) -> object:
        is_asking = isinstance(given, dict) and given.get("status") == "blocked" and given.get("question")
        return {"text": "", "tasks": [], **given} if is_asking and isinstance(given, dict) else given


class Document(Draft):
    text: str
    criteria: Texts = []

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.text.strip() and self.status != "blocked":
            raise ValueError('"text" is empty')
        return self


class Plan(Draft):
    tasks: list[TaskSpec]


ContractResult = WorkResult | Review | Interview | Document | Plan

RESULTS: dict[str, type[ContractResult]] = {
    Contract.WORK: WorkResult,
    Contract.REVIEW: Review,
    Contract.INTERVIEW: Interview,
    Contract.DOCUMENT: Document,
    Contract.PLAN: Plan,
}
