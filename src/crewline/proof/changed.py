"""Objects when work is reported as done and no file has changed."""

from crewline.model.proof import Objection
from crewline.proof.subject import Subject


async def tree_changed(subject: Subject) -> list[Objection]:
    if set(subject.candidate.changed) - subject.task_files:
        return []
    text = (
        "nothing changed: the work was reported done, but no file differs from the branch.\n"
        "Make the change, or say why none is needed. Ignored files and task files don't count as changes."
    )
    return [Objection(source="the empty-change check", text=text)]
