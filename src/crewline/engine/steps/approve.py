"""`approve`: a person says whether to go on."""

from pydantic import JsonValue

from crewline.engine.asking import Answered, Approved, Rejected, ask_approval
from crewline.engine.context import Cursor, Result, Work
from crewline.engine.signals import Returned
from crewline.engine.steps.agent import edit_result
from crewline.model.workflow import AgentStep, ApproveStep, shows


async def approve_step(at: Cursor, work: Work, step: ApproveStep) -> JsonValue:
    author = next((each for each in at.earlier_steps[::-1] if shows(step, each)), None)
    fields = at.frame.results[author.id] if isinstance(author, AgentStep) else None
    result = Result(dict(fields)) if isinstance(fields, dict) else Result()
    shown = result.shown().model_copy(update={"expires_s": step.expires_s, "no_author": not at.has_author})
    match ask_approval(at, work, at.render(step.approve), shown):
        case Approved(edit):
            if edit is not None and isinstance(author, AgentStep):
                # Later steps read the author's result, so that is where the edit has to go.
                at.frame.results[author.id] = (await edit_result(at, work, author, result, edit)).fields
            return {"text": at.render(step.approve)}
        case Rejected(reason) | Answered(reason):
            raise Returned(reason)
