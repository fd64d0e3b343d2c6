"""`approve`: a person says whether to go on."""

from collections.abc import Sequence

from pydantic import JsonValue

from crewline.engine.approvals import ask_approval
from crewline.engine.scope import Scope
from crewline.engine.signals import Returned
from crewline.engine.steps.agent import revised
from crewline.model.decisions import Choice
from crewline.model.syntax.templates import render
from crewline.model.workflow import AgentStep, ApproveStep, CallStep, Step


async def approve_step(scope: Scope, step: ApproveStep) -> JsonValue:
    text = render(step.approve, scope.values())
    author = next((each for each in scope.steps[::-1] if shows(step, each)), None)
    result = scope.results.get(author.id) if author else None
    can_edit = isinstance(author, AgentStep) and isinstance(result, dict)
    decision = ask_approval(scope, text, result if can_edit else None, step.expires_s)
    if decision.choice is Choice.EDIT:
        assert isinstance(author, AgentStep) and isinstance(result, dict)
        # Later steps read the author's result, so that is where the edit has to go.
        scope.results[author.id] = await revised(scope, author, result, decision.text)
        text = render(step.approve, scope.values())
    elif decision.choice is not Choice.APPROVE:
        raise Returned(decision.text)
    return {"text": text}


def shows(approval: Step, step: Step) -> bool:
    spellings = (f"steps.{step.id}.", f"steps['{step.id}']", f'steps[\\"{step.id}\\"]')
    return isinstance(step, AgentStep | CallStep) and any(
        each in approval.model_dump_json() for each in spellings
    )


def author_of(earlier: Sequence[Step], approval: Step) -> int | None:
    """The position of the last author that the approval shows; failing that, of the last of all."""
    authors = [at for at, step in enumerate(earlier) if isinstance(step, AgentStep | CallStep)]
    return max(authors, key=lambda at: (shows(approval, earlier[at]), at), default=None)
