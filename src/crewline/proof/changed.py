"""Catches a "done" with nothing done."""

from crewline.model.proof import Objection
from crewline.proof.subject import Subject


async def tree_changed(subject: Subject) -> list[Objection]:
    if set(subject.candidate.changed) - subject.task_files:
        return []
    text = (
        "nothing changed: the work was reported done, but no file differs from the branch.\n"
        "Ignored files and task files don't count."
    )
    return [Objection(source="the empty-change check", text=text)]
