"""Handles the proof's doubts, which never block work. A doubt goes back once, then becomes a warning."""

from itertools import groupby
from operator import attrgetter

from crewline.engine.context import Cursor, Work
from crewline.engine.proving.criteria import criteria_of
from crewline.engine.rework.rounds import has_round_to_spare
from crewline.model.criteria import about_each
from crewline.model.proof import Cause, Objection, Proof
from crewline.proof import strength

_PINNED = "The tests that were written first must stay as they are, so put new ones in a new file."


def with_new_doubts(at: Cursor, work: Work, proof: Proof) -> list[Objection]:
    """The objections and doubts that are new to the author. Empty unless there is a new doubt."""
    warned = work.waivers.warned_checks
    settled = warned | {each.source for each in proof.objections}
    doubts = [each for each in proof.doubts if each.source not in settled]
    # No agent is called for a doubt about a person's own work, and a doubt must not get a task stuck.
    if not (doubts and at.author) or at.attempt.is_given or not has_round_to_spare(at, work):
        return []
    found = [each for each in proof.objections if not (each.hold and each.source in warned)]
    warned |= {each.source for each in [*found, *doubts] if each.hold or each in doubts}
    work.waivers.in_use = None
    # Make one objection for each source, since every objection uses up one of its source's rounds.
    for source, group in groupby(doubts, attrgetter("source")):
        advice = [_PINNED] if work.files.pinned and source == strength.SOURCE else []
        text = "\n\n".join([*(each.text for each in group), *advice])
        found.append(Objection(source=source, text=text, cause=Cause.DOUBT))
    # These gaps would not send work back by themselves, but can be fixed in the same round.
    if gaps := [*about_each(criteria_of(at, work), only_problems=True), *proof.untested]:
        text = "\n".join([found[-1].text, "", "The proof also noted:", *gaps])
        found[-1] = found[-1].model_copy(update={"text": text})
    return found
