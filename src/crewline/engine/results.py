"""A role's result as steps and people see it: with its text, its criteria, and a person's edit."""

from pydantic import JsonValue

from crewline.model import plans
from crewline.model.contracts import Contract, Plan
from crewline.model.decisions import Shown
from crewline.model.filetext import with_lf
from crewline.model.task import TaskSpec
from crewline.model.text import plain
from crewline.tasklists.outline import criteria_like, outline

Result = dict[str, JsonValue]


def completed(contract: str, result: Result, said: list[str]) -> Result:
    """`said` is what people have said in this step."""
    match contract:
        case Contract.DOCUMENT:
            text = _clean(str(result["text"]))
            return result | {"text": text, "criteria": result["criteria"] or [*outline(text).criteria]}
        case Contract.PLAN:
            return result | {"text": plans.as_markdown(tasks_of(result))}
        case Contract.INTERVIEW:
            return result | {"text": "\n\n".join(filter(None, [str(result["summary"]), *said]))}
    return result


def tasks_of(result: Result) -> list[TaskSpec]:
    return Plan.model_validate(result).tasks


def texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value] if value else []
    return [plain(str(item)) for item in items]


def shown_of(result: JsonValue) -> Shown:
    if not isinstance(result, dict):
        return Shown()
    is_plan = "tasks" in result and "text" in result
    text = plans.as_yaml(tasks_of(result)) if is_plan else result.get("text")
    return Shown(
        editable=text if isinstance(text, str) else None,
        is_plan=is_plan,
        sources=texts(result.get("sources")),
        warnings=texts(result.get("warnings")),
    )


def edited(result: Result, text: str, landed: list[str]) -> Result:
    text = _clean(text)
    if shown_of(result).is_plan:
        tasks = plans.from_yaml(text, landed)
        return result | {
            "tasks": [task.model_dump(mode="json") for task in tasks],
            "text": plans.as_markdown(tasks),
        }
    criteria = criteria_like(text, str(result["text"]), texts(result.get("criteria")))
    return result | {"text": text, "criteria": [*criteria]}


def _clean(text: str) -> str:
    return with_lf(text.removeprefix("\ufeff"))
