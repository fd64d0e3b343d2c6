"""Asks a person to approve a result or a change, showing all that it rests on."""

from pydantic import JsonValue

from crewline.engine.results import shown_of
from crewline.engine.scope import Scope
from crewline.model.decisions import Choice, Decision, ItemKind
from crewline.model.proof import PERSON, Objection


def ask_approval(
    scope: Scope, text: str, result: JsonValue = None, expires_s: float | None = None
) -> Decision:
    shown = shown_of(result)
    warnings = [*shown.warnings, *filter(None, [scope.waiver])]
    shown = shown.model_copy(update={"warnings": warnings, "expires_s": expires_s})
    return scope.ask(ItemKind.APPROVAL, text, auto=Decision(choice=Choice.APPROVE), shown=shown)


def rejection(scope: Scope, decision: Decision) -> list[Objection]:
    if decision.choice in (Choice.APPROVE, Choice.EDIT):
        return []
    scope.guidance.append(decision.text)
    return [Objection(source=PERSON, text=f"a person rejected it: {decision.text}")]
