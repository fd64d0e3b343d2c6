"""`approve`: a person says whether to go on."""

from pydantic import JsonValue

from crewline.engine.scope import Scope
from crewline.engine.signals import Returned
from crewline.model.decisions import Choice, Decision, ItemKind
from crewline.model.templates import render
from crewline.model.workflow import ApproveStep


async def approve_step(scope: Scope, step: ApproveStep) -> JsonValue:
    text = render(step.approve, scope.values())
    decision = scope.ask(ItemKind.APPROVAL, text, auto=Decision(choice=Choice.APPROVE))
    if decision.choice is not Choice.APPROVE:
        raise Returned(decision.text)
    return {"text": text}
