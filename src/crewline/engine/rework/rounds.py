"""Sends work back to its author, within the bounds on rounds."""

import math

from crewline.engine.asking import ask_for_rounds
from crewline.engine.context import Cursor, Rounds, Work
from crewline.engine.rework.futile import way_past_base_failures
from crewline.forges import ci
from crewline.model.casting import promoted
from crewline.model.events import SentBack
from crewline.model.proof import Cause, Objection

MOST_WITHOUT_PROGRESS = 2


def note_objection(work: Work) -> Objection:
    """For work whose author has missed a note. Like all that a person says, a note gives new rounds."""
    work.rounds = Rounds()
    return Objection.of_person("a person has sent a note that this work has not taken in yet.")


def has_round_to_spare(at: Cursor, work: Work) -> bool:
    """Whether the work can go back once more without meeting a bound."""
    limits, rounds = at.run.settings.limits, work.rounds
    most_usd = at.run.crew.roles[at.author].max_cost_usd or math.inf
    has_calls = (
        rounds.calls[at.author] < limits.rounds and round(rounds.cost_usd.get(at.author, 0), 9) < most_usd
    )
    return has_calls and limits.fix_rounds > 0 and rounds.without_progress < MOST_WITHOUT_PROGRESS


def send_back(at: Cursor, work: Work, objections: list[Objection]) -> None:
    """Returns if the author may try again."""
    at.history.objections, rounds, most = objections, work.rounds, at.run.settings.limits.fix_rounds
    at.attempt.unfinished.is_resumed = False
    at.attempt.unfinished.was_refused |= any(each.cause is Cause.PERSON for each in objections)
    if not all(each.gate for each in objections):  # a gate may pass once the machine or the crew is mended
        at.attempt.unfinished.result = None
        at.attempt.reviews.clear()
    for each in objections:
        key = at.key(f"back/{each.source}")
        at.run.ledger.record(SentBack(key=key, task=at.task_id, source=each.source, text=each.text))
        rounds.sent_back[each.source] += each.cause is not Cause.PERSON
    if at.task and any(each.cause is Cause.CHECK for each in objections):
        work.tier = promoted(work.tier)
    advice = [ci.HOW_TO_IGNORE for each in objections if each.source == ci.SOURCE]
    if objections and all(each.cause is Cause.BASE for each in objections):
        texts = [each.text for each in objections]
        ask_for_rounds(at, work, "\n\n".join([*texts, way_past_base_failures(at, work)]))
    elif spent := [each.text for each in objections if rounds.sent_back[each.source] > most]:
        ask_for_rounds(at, work, "\n\n".join([*spent, f"It is out of rounds (fix_rounds: {most}).", *advice]))
    elif rounds.without_progress >= MOST_WITHOUT_PROGRESS:
        texts = [each.text for each in objections]
        ask_for_rounds(at, work, "\n\n".join([*texts, "The last two rounds made no progress.", *advice]))
