"""Conflict markers that were left in."""

import re

from crewline.model.proof import Objection
from crewline.model.text import some
from crewline.proof.subject import Subject
from crewline.workspace.processes import blocking

# Our merges label each side with its commit id, so a document that shows markers is not mistaken for one.
_MARKER = re.compile(r"^(<{7}|>{7}) [0-9a-f]{40}", re.MULTILINE)


async def no_conflict_markers(subject: Subject) -> list[Objection]:
    candidate = subject.candidate
    options = ("--name-only", "--diff-filter=d", f"-G{_MARKER.pattern}")
    files = (await blocking(subject.repo.diff, candidate.base, candidate.work, *options)).splitlines()
    if not files:
        return []
    return [
        Objection(source="the conflict-marker check", text=f"conflict markers are left in {some(files)}.")
    ]
