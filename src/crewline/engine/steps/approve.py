"""`approve`: a person decides whether the run continues."""

from pydantic import JsonValue

from crewline.engine.asking import Answered, Approved, Rejected, ask_approval
from crewline.engine.context import Cursor, Result, Work
from crewline.engine.signals import Returned
from crewline.engine.steps.agent import edit_result
from crewline.model.workflow import AgentStep, ApproveStep, Step, reads_result, shows


async def approve_step(at: Cursor, work: Work, step: ApproveStep) -> JsonValue:
    author = next((each for each in at.earlier_steps[::-1] if shows(step, each)), None)
    fields = at.frame.results[author.id] if isinstance(author, AgentStep) else None
    result = Result(dict(fields)) if isinstance(fields, dict) else Result()
    shown = result.shown().model_copy(update={"expires_s": step.expires_s, "no_author": not at.has_author})
    # Offer no edit if a step has already used the result.
    users = [each.id for each in at.earlier_steps if author and _works_from(each, author)]
    if users:
        shown = shown.model_copy(update={"editable": None, "is_plan": False})
    match ask_approval(at, work, at.render(step.approve), shown):
        case Approved(edit):
            if edit is not None and isinstance(author, AgentStep):
                # Later steps read the author's result, so that is where the edit has to go.
                at.frame.results[author.id] = (await edit_result(at, work, author, result, edit)).fields
                for user in users:  # early releases offered the edit even so
                    at.run.ledger.warn(f"the step {user} had already used {author.id} before it was edited.")
            return {"text": at.render(step.approve)}
        case Rejected(reason) | Answered(reason):
            raise Returned(reason)


def _works_from(step: Step, author: Step) -> bool:
    return step is not author and not isinstance(step, ApproveStep) and reads_result(step, author.id)
