"""A role's finished result, as later steps and people see it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import JsonValue, ValidationError

from crewline.model import plans
from crewline.model.contracts import ContractResult, Document, Interview, Plan
from crewline.model.decisions import Shown
from crewline.model.filetext import as_typed
from crewline.model.task import TaskSpec
from crewline.model.text import texts
from crewline.tasklists.outline import criteria_like, outline


@dataclass
class Result:
    fields: dict[str, JsonValue] = field(default_factory=dict)
    """What templates read. A user's own contract can have any fields, so code uses the properties."""

    @classmethod
    def of(cls, reply: ContractResult | None, fields: dict[str, JsonValue], said: list[str]) -> "Result":
        """The reply's fields, plus those that code derives. `said` is what people said during this step."""
        added: dict[str, JsonValue] = {}
        if isinstance(reply, Document):
            text = as_typed(reply.text)
            added = {"text": text, "criteria": [*(reply.criteria or outline(text).criteria)]}
        elif isinstance(reply, Plan):
            added = {"text": plans.as_markdown(reply.tasks)}
        elif isinstance(reply, Interview):
            added = {"text": "\n\n".join(filter(None, [reply.summary, *said]))}
        return cls(fields | added)

    @property
    def text(self) -> str | None:
        text = self.fields.get("text")
        return text if isinstance(text, str) else None

    @property
    def summary(self) -> str:
        return str(self.fields.get("summary") or "")

    @property
    def criteria(self) -> list[str]:
        return texts(self.fields.get("criteria"))

    @property
    def tasks(self) -> list[TaskSpec] | None:
        """The plan's tasks. None if the result is not a plan."""
        try:
            return Plan.model_validate(self.fields).tasks if "tasks" in self.fields else None
        except ValidationError:
            return None

    def set_tasks(self, tasks: Sequence[TaskSpec]) -> None:
        self.fields["tasks"] = [task.model_dump(mode="json") for task in tasks]

    def shown(self) -> Shown:
        """What a person who is asked to approve the result can see and edit."""
        tasks = None if self.text is None else self.tasks
        return Shown(
            editable=self.text if tasks is None else plans.as_yaml(tasks),
            is_plan=tasks is not None,
            sources=texts(self.fields.get("sources")),
            warnings=texts(self.fields.get("warnings")),
        )

    def edit(self, text: str, landed: list[str]) -> None:
        """Replace the result with a person's edited version."""
        text = as_typed(text)
        if self.tasks is None:
            self.fields["criteria"] = [*criteria_like(text, self.text or "", self.criteria)]
        else:
            tasks = plans.from_yaml(text, landed)
            self.set_tasks(tasks)
            text = plans.as_markdown(tasks)
        self.fields["text"] = text
