"""Checks a spec or a plan by code, so that an invalid one never reaches a person."""

from crewline.engine.context import Cursor, Result
from crewline.model.plans import plan_fault
from crewline.model.proof import Objection
from crewline.model.syntax.templates import evaluate
from crewline.model.text import texts
from crewline.tasklists.outline import outline

_SOURCE = "the plan check"


def check_criteria(spec: Result) -> list[Objection]:
    text = "the spec has no acceptance criteria. Give a numbered list, and the same in `criteria`."
    return [] if spec.criteria else [Objection(source="the criteria check", text=text)]


def check_plan(plan: Result, landed: list[str]) -> list[Objection]:
    fault = plan_fault(plan.tasks or [], landed)
    return [Objection(source=_SOURCE, text=f"the plan is not valid: {fault}")] if fault else []


def check_covers(at: Cursor, template: str, plan: Result) -> list[Objection]:
    """Check that the plan covers each of the spec's criteria.

    It also copies the text of each task's criteria into the task, for its developer and for the report.
    """
    spec, amendment = evaluate(template, at.values()), at.run.progress.amendment
    criteria = texts(spec) if isinstance(spec, list) else outline(str(spec)).criteria
    numbered, tasks = dict(enumerate(criteria, start=1)), plan.tasks or []
    serves = [[numbered[n] for n in task.covers if n in numbered] for task in tasks]
    plan.set_tasks([task.model_copy(update={"serves": s}) for task, s in zip(tasks, serves, strict=True)])
    claimed = {number for task in tasks for number in task.covers}
    faults = [
        f"no task covers criterion {number}: {text}"
        for number, text in numbered.items()
        if number not in claimed and not (amendment and text in amendment.met)
    ]
    unknown = sorted(claimed - numbered.keys()) if criteria else []
    faults += [f"`covers` names {number}, but the spec has {len(criteria)} criteria" for number in unknown]
    return [Objection(source=_SOURCE, text="\n".join(faults))] if faults else []
