"""Events as lines for a person."""

from datetime import datetime

from crewline.journal.journal import Logged
from crewline.model import events
from crewline.model.states import TaskState
from crewline.model.text import headline, plain


def money(usd: float | None) -> str:
    return "" if usd is None else f"${usd:.2f}" if usd >= 0.005 or not usd else "<$0.01"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h{minutes % 60:02}m"
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


def moment(when: datetime) -> str:
    return when.astimezone().strftime("%Y-%m-%d %H:%M:%S %Z")


def task_of(event: events.Event) -> str | None:
    return event.item.task if isinstance(event, events.Asked) else getattr(event, "task", None)


def line(logged: Logged) -> str | None:
    """None for bookkeeping."""
    if (text := _text(logged.event)) is None:
        return None
    task = task_of(logged.event)
    body = plain(f"{task}: {text}" if task else text).replace("\n", "\n            ")
    return f"{datetime.fromtimestamp(logged.at):%H:%M:%S}  {body}"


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
            return f"{event.what} #{event.number}: {event.url}"
        case events.Committed():
            return f"landed as {event.commit[:8]}: {event.subject}"
        case events.TaskEnded() if event.state is TaskState.DONE and event.commit:
            return f"landed as {event.commit[:8]} ({event.evidence})"
        case events.TaskEnded():
            return f"{event.state}: {headline(event.reason or '', 200)}"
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
            return f"the budget is now {money(event.usd)}"
        case events.DriveStopped():
            return f"the run is {event.state}" if event.state != "failed" else "the run failed"
    return None
