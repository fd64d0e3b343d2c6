"""The progress log: each event of a run as a line of text."""

from datetime import datetime

from crewline.journal.journal import Logged
from crewline.model import events, steering
from crewline.model.decisions import LAPSED, ItemKind
from crewline.model.states import TaskState
from crewline.model.text import headline, plain, some
from crewline.reports.wording import moment, money, state_phrase


def task_of(event: events.Event) -> str | None:
    return event.item.task if isinstance(event, events.Asked) else getattr(event, "task", None)


def event_line(logged: Logged) -> str | None:
    """The event's line in the progress log. None for an event that is only bookkeeping."""
    if (text := _text(logged.event)) is None:
        return None
    task = task_of(logged.event)
    body = plain(f"{task}: {text}" if task else text).replace("\n", "\n            ")
    return f"{datetime.fromtimestamp(logged.at):%H:%M:%S}  {body}"


def steered_text(command: events.Steered) -> str:
    """A steering command in words, with where it came from if that was not a person."""
    return _command_text(command.action) + ("" if command.by == "person" else f" (over {command.by})")


def updated_text(update: events.Updated) -> str:
    how = "rebased onto" if update.rewritten else "brought up to date with"
    settled = f": {headline(update.summary, 200)}" if update.settled and update.summary else ""
    return (
        f"the branch was {how} {update.name}, moving from {update.before[:8]} to {update.commit[:8]}{settled}"
    )


def _command_text(action: steering.Action) -> str:
    """A steering command in words. The caller names the task, unless the command is about several."""
    match action:
        case steering.Tell():
            whom = "a note" if action.task else "a note to all tasks"
            return f"{whom}{', stopping the running call' * action.now}: {action.text}"
        case steering.Skip():
            return "skipped by a person" + ", but the tasks that need it still run" * action.keep_dependents
        case steering.Retry():
            what = "" if len(action.task_ids) == 1 else f" {some(action.task_ids) or 'the step that failed'}"
            tier = f", with the tier {action.tier}" if action.tier else ""
            return f"retry{what}{', from scratch' * action.fresh}{tier}"
        case steering.Add():
            return f"added by a person: {headline(action.new.title)}"
        case steering.Take():
            return "taken over by a person"
        case steering.Give():
            return f"handed back with a person's work ({action.commit[:8]})"
        case steering.Pause():
            return "paused by a person" + ", stopping the running calls" * action.now
        case steering.Update():
            return f"update onto {action.name} ({action.commit[:8]})"


def _text(event: events.Event) -> str | None:
    match event:
        case events.RunStarted() if event.is_of_a_snapshot:
            return f"started {event.workflow}, on a snapshot of this folder"
        case events.RunStarted():
            return f"started {event.workflow} from {event.base[:8]}, on the branch {event.branch}"
        case events.Warned():
            return f"warning: {event.text}"
        case events.JobStarted():
            return f"{event.label} started" if event.prompt else f"running {event.label}"
        case events.StepFinished() if event.note:
            cost = money(event.usage.cost_usd if event.usage else None)
            return f"{event.note} ({cost})" if cost else event.note
        case events.SentBack():
            return f"not accepted: {headline(event.text, 200)}"
        case events.Degraded():
            return f"degraded: {event.text}"
        case events.Effected():
            return f"the effect {event.step}: {event.state.replace('_', ' ')}"
        case events.Published():
            return f"{event.what} {event.sign}{event.number}: {event.url}"
        case events.Committed():
            return f"landed as {event.commit[:8]}: {event.subject}"
        case events.TaskEnded() if event.state is TaskState.DONE and event.commit:
            return f"landed as {event.commit[:8]} ({event.evidence})"
        case events.TaskEnded():
            return f"{event.state}: {headline(event.reason or '', 200)}"
        case events.Steered():
            return steered_text(event)
        case events.Updated():
            return updated_text(event)
        case events.UpdateDropped():
            return headline(event.reason, 300)
        case events.Reopened():
            return "the run is reopened"
        case events.CrewChanged():
            return f"the run switched to the current crew, which differs in {', '.join(event.changes)}"
        case events.DriveStarted() if event.notices:
            return "\n".join(f"warning: {each}" for each in event.notices)
        case events.Decided() if event.decision == LAPSED:
            return f"{event.item} no longer needs a decision"
        case events.Asked() if event.item.kind is ItemKind.TAKEN:
            return event.item.text
        case events.Asked():
            return f"{event.item.kind} {event.item.id}: {headline(event.item.text, 200)}"
        case events.Decided():
            said = event.decision
            return f"{said.choice} {event.item}, by {said.by}" + (
                f": {headline(said.text)}" if said.text else ""
            )
        case events.Amended():
            return f"the spec was amended (change {event.number})"
        case events.Paused():
            return f"{event.backend} is paused until {moment(event.until)} ({event.reason})"
        case events.BudgetSet():
            tokens = "" if event.tokens is None else f"{event.tokens:,} tokens"
            return f"the budget is now {' and '.join(filter(None, [money(event.usd), tokens]))}"
        case events.DriveStopped():
            return f"the run {state_phrase(event.state)}"
    return None
