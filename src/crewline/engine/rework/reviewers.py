"""Chooses a change's reviewers.

With `review: auto`, that depends on the change's size and the task's tier.
"""

from crewline.engine.context import Cursor, Work
from crewline.model.casting import reviewers_for
from crewline.model.settings import TWO_REVIEWERS
from crewline.process.threads import blocking

SMALL_CHANGE = 200
"""The most lines, added plus removed, that one reviewer handles alone."""


async def reviewers_of(at: Cursor, work: Work) -> list[str]:
    settings = at.run.settings
    if not settings.has_auto_review:
        return settings.review
    had_two = any(name in work.reviewed and name not in settings.review for name in TWO_REVIEWERS)
    is_large = had_two or await blocking(_lines, at, work) > SMALL_CHANGE
    # Use the task's tier and not the work's, which rises after a failed round.
    return reviewers_for(settings, at.task.tier if at.task else None, is_large)


def _lines(at: Cursor, work: Work) -> int:
    return sum(1 for _ in work.edited_lines(at.run))
