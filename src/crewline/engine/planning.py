"""Code's checks of a spec and a plan, so that a faulty one never reaches a person."""

from crewline.engine.results import Result, tasks_of, texts
from crewline.engine.scope import Scope
from crewline.model.plans import plan_fault
from crewline.model.proof import Objection
from crewline.model.syntax.templates import evaluate
from crewline.tasklists.outline import outline

_SOURCE = "the plan check"


def has_criteria(result: Result) -> list[Objection]:
    text = "the spec has no acceptance criteria. Give a numbered list, and the same in `criteria`."
    return [] if result.get("criteria") else [Objection(source="the criteria check", text=text)]


def is_sound(scope: Scope, result: Result) -> list[Objection]:
    fault = plan_fault(tasks_of(result), scope.landed)
    return [Objection(source=_SOURCE, text=f"the plan is not valid: {fault}")] if fault else []


def covers(scope: Scope, template: str, result: Result) -> list[Objection]:
    """It also gives each task the words of its criteria, for its developer and for the report."""
    spec = evaluate(template, scope.values())
    criteria = texts(spec) if isinstance(spec, list) else outline(str(spec)).criteria
    numbered, tasks = dict(enumerate(criteria, start=1)), tasks_of(result)
    result["tasks"] = [
        task.model_dump(mode="json") | {"serves": [numbered[n] for n in task.covers if n in numbered]}
        for task in tasks
    ]
    claimed = {number for task in tasks for number in task.covers}
    faults = [
        f"no task covers criterion {number}: {text}"
        for number, text in numbered.items()
        if number not in claimed and text not in scope.met
    ]
    if criteria:
        faults += [
            f"`covers` names {n}, and the spec has {len(criteria)} criteria"
            for n in sorted(claimed - {*numbered})
        ]
    return [Objection(source=_SOURCE, text="\n".join(faults))] if faults else []
