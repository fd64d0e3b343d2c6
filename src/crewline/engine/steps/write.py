"""`write`: code writes a file."""

from pydantic import JsonValue

from crewline.engine.context import Cursor, Work
from crewline.engine.landing.branch import BranchLander
from crewline.engine.landing.submitting import submit
from crewline.engine.rework.saving import save_file
from crewline.engine.signals import Failed
from crewline.model.workflow import WriteStep


async def write_step(at: Cursor, work: Work, step: WriteStep) -> JsonValue:
    text = at.render(step.text)
    path = await save_file(at, work, at.render(step.write), text)
    if at.task is None and work.commit != work.base:
        work.summary = f"Write {path}"
        if objections := await submit(at, work, BranchLander()):  # there is no author to send it back to
            raise Failed(f"{path} can't land: {objections[0].text}")
    return {"path": path, "text": text}
