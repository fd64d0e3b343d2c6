"""How amounts, times, states, steps and waiting items are written wherever a person reads them."""

from datetime import datetime

from crewline.model.decisions import Item, ItemKind
from crewline.model.states import RunState, TaskState
from crewline.model.text import plain

_STATE_PHRASES = {"failed": "failed", "cancelled": "was cancelled"}
# These ids of built-in steps mean nothing to a user. They can't be renamed, since stored keys contain them.
_STEP_LABELS = {"early_docs": "docs"}


def money(usd: float | None) -> str:
    if usd is None:
        return ""
    return f"${usd:.2f}" if usd >= 0.005 or not usd else "<$0.01"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h{minutes % 60:02}m"
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def moment(when: datetime) -> str:
    return when.astimezone().strftime("%Y-%m-%d %H:%M:%S %Z")


def state_phrase(state: RunState | TaskState) -> str:
    """The state with its verb, to follow a name: "is waiting", "failed"."""
    return _STATE_PHRASES.get(state, f"is {state}")


def step_label(step: str) -> str:
    """What a person is shown for a step's id."""
    return _STEP_LABELS.get(step, step)


def item_title(item: Item) -> str:
    """The words that introduce a waiting item's text."""
    who = plain(item.task or "The run")
    return f"{who} is taken:" if item.kind is ItemKind.TAKEN else f"{who} is waiting ({item.kind} {item.id}):"
