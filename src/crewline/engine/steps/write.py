"""`write`: code writes a file."""

from pydantic import JsonValue

from crewline.engine.merge_queue import submit
from crewline.engine.saving import save
from crewline.engine.scope import Scope
from crewline.engine.signals import Failed
from crewline.model.syntax.templates import render
from crewline.model.workflow import WriteStep


async def write_step(scope: Scope, step: WriteStep) -> JsonValue:
    text = render(step.text, scope.values())
    path = await save(scope, render(step.write, scope.values()), text)
    if scope.task is None and scope.commit != scope.base:
        scope.summary = f"Write {path}"
        if found := await submit(scope):  # there is no author to send it back to
            raise Failed(f"{path} can't land: {found[0].text}")
    return {"path": path, "text": text}
