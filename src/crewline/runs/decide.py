"""Records a person's decision on a waiting item."""

from crewline.model.decisions import Choice, Decision, Item, ItemKind
from crewline.model.errors import BadInput
from crewline.model.events import Decided
from crewline.model.text import headline
from crewline.reports.advice import settle_with
from crewline.reports.view import RunView
from crewline.runs.project import Project

_SETTLES = {
    Choice.APPROVE: (ItemKind.APPROVAL, ItemKind.WAIVER),
    Choice.ANSWER: (ItemKind.QUESTION, ItemKind.STUCK, ItemKind.WAIVER),
    Choice.REJECT: tuple(ItemKind),
}


def decide(
    project: Project, view: RunView, name: str | None, decision: Decision, *, waive: bool = False
) -> Item:
    item = _find(view, name)
    if decision.choice is Choice.ANSWER and not decision.text.strip():
        raise BadInput("the answer is empty.")
    is_waiver = item.kind is ItemKind.WAIVER and decision.choice is Choice.APPROVE
    if item.kind not in _SETTLES[decision.choice] or is_waiver != waive:
        ways = "   |   ".join(settle_with(view, item))
        raise BadInput(f"{item.id} ({item.kind}) is not settled that way. Use: {ways}")
    if not project.journal.append(view.id, Decided(item=item.id, decision=decision)):
        view.refresh()
        raise _already(view, item.id)
    return item


def _find(view: RunView, name: str | None) -> Item:
    waiting = view.waiting
    found = [item for item in waiting if item.id == name] or [i for i in waiting if name in (None, i.task)]
    if len(found) == 1:
        return found[0]
    if name in view.decided and name:
        raise _already(view, name)
    if not waiting:
        raise BadInput(f"nothing waits for a decision in run {view.id}. Its state is {view.state}.")
    listing = "".join(
        f"\n  {i.id}  {i.kind}  {i.task or '(the run)'}: {headline(i.text, 70)}" for i in found or waiting
    )
    raise BadInput(
        ("several things wait. Name one:" if found else f'"{name}" is not waiting. These are:') + listing
    )


def _already(view: RunView, item: str) -> BadInput:
    return BadInput(
        f"{item} was already decided ({view.decided[item].decision.choice}), so nothing was changed."
    )
