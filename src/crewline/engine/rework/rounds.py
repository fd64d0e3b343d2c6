"""Sends work back to its author, within the limits on rounds."""

import math

from crewline.engine.asking import ask_for_rounds
from crewline.engine.context import Cursor, Rounds, Work
from crewline.engine.rework.base_failures import base_failure_advice
from crewline.forges import ci
from crewline.model.casting import promoted
from crewline.model.events import SentBack
from crewline.model.proof import Cause, Objection

MOST_WITHOUT_PROGRESS = 2


def note_objection(work: Work) -> Objection:
    """The objection to work whose author has missed a note. Like an answer, a note resets the rounds."""
    work.rounds = Rounds()
    return Objection.of_person("a person has sent a note that this work does not reflect yet.")


def has_round_to_spare(at: Cursor, work: Work) -> bool:
    """Whether the work can be sent back once more without reaching a limit."""
    limits, rounds = at.run.settings.limits, work.rounds
    most_usd = at.run.crew.roles[at.author].max_cost_usd or math.inf
    has_calls = rounds.calls[at.author] < limits.rounds and rounds.spent_by(at.author) < most_usd
    return has_calls and limits.fix_rounds > 0 and rounds.without_progress < MOST_WITHOUT_PROGRESS


def send_back(at: Cursor, work: Work, objections: list[Objection]) -> None:
    """Record the objections. Returns if the author may try again; a person may have to allow that first."""
    at.history.objections = objections
    at.attempt.unfinished.is_resumed = False
    at.attempt.unfinished.was_refused |= any(each.cause is Cause.PERSON for each in objections)
    # If only gates objected, the same result may pass once the machine or the settings are fixed.
    if not all(each.gate for each in objections):
        at.attempt.unfinished.result = None
        at.attempt.reviews.clear()
    for each in objections:
        key = at.key(f"back/{each.source}")
        at.run.ledger.record(SentBack(key=key, task=at.task_id, source=each.source, text=each.text))
        work.rounds.sent_back[each.source] += each.cause is not Cause.PERSON
    if at.task and any(each.cause is Cause.CHECK for each in objections):
        work.tier = promoted(work.tier)
    _ask_if_stuck(at, work, objections)


def _ask_if_stuck(at: Cursor, work: Work, objections: list[Objection]) -> None:
    rounds, most = work.rounds, at.run.settings.limits.fix_rounds
    texts = [each.text for each in objections]
    about_ci = [ci.HOW_TO_IGNORE for each in objections if each.source == ci.SOURCE]
    if objections and all(each.cause is Cause.BASE for each in objections):
        ask_for_rounds(at, work, "\n\n".join([*texts, base_failure_advice(at, work)]), advice="")
    elif spent := [each.text for each in objections if rounds.sent_back[each.source] > most]:
        why = f"The work is out of rounds (fix_rounds: {most})."
        ask_for_rounds(at, work, "\n\n".join([*spent, why, *about_ci]))
    elif rounds.without_progress >= MOST_WITHOUT_PROGRESS:
        ask_for_rounds(at, work, "\n\n".join([*texts, "The last two rounds made no progress.", *about_ci]))
