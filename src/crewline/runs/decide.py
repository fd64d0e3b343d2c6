"""Records a person's decision on a waiting item."""

import time

from crewline.journal.state import RunView
from crewline.model.decisions import Choice, Decision, Item, ItemKind
from crewline.model.errors import BadInput
from crewline.model.events import Decided
from crewline.model.filetext import as_typed
from crewline.model.text import headline, plain
from crewline.reports.advice import commands_to_decide
from crewline.runs.hand_commits import hand_commits
from crewline.runs.project import Project

_KINDS_BY_CHOICE = {
    Choice.APPROVE: (ItemKind.APPROVAL, ItemKind.EFFECT, ItemKind.WAIVER),
    Choice.EDIT: (ItemKind.APPROVAL,),
    Choice.ANSWER: (ItemKind.QUESTION, ItemKind.STUCK, ItemKind.WAIVER),
    Choice.REJECT: tuple(kind for kind in ItemKind if kind is not ItemKind.TAKEN),
}


def decide(
    project: Project, view: RunView, name: str | None, decision: Decision, *, waive: bool = False
) -> Item:
    """Record the decision on the item that `name` picks, and return that item."""
    item = find_item(view, name)
    if decision.choice in (Choice.ANSWER, Choice.EDIT) and not decision.text.strip():
        raise BadInput(f"the {decision.choice} is empty, so nothing was recorded.")
    is_waiver = item.kind is ItemKind.WAIVER and decision.choice is Choice.APPROVE
    says_it_happened = item.in_doubt and decision.choice is Choice.ANSWER
    fits = item.kind in _KINDS_BY_CHOICE[decision.choice] or says_it_happened
    if not fits or is_waiver != waive:
        commands = "   |   ".join(commands_to_decide(view, item))
        raise BadInput(f"{item.id} ({item.kind}) can't be decided with that command. Use: {commands}")
    if item.no_author and decision.choice is Choice.REJECT and decision.text:
        what_fails = f"the task {item.task}" if item.task else "the run"
        raise BadInput(
            f"{item.id} has no author to send your reason to, so nothing was recorded. "
            f"Leave it waiting, or reject it with no reason, which fails {what_fails}."
        )
    if decision.choice is Choice.EDIT:
        decision = _edit(view, item, decision)
    if item.task and decision.text and hand_commits(project.repo, view):
        decision = decision.model_copy(update={"after_hand_commits": True})
    if item.expires_at and item.expires_at < time.time():
        project.journal.append(
            view.id, Decided(item=item.id, decision=Decision(choice=Choice.EXPIRE, by="the clock"))
        )
    if not project.journal.append(view.id, Decided(item=item.id, decision=decision)):
        view.refresh()
        raise _already_decided(view, item.id)
    return item


def is_recorded(view: RunView, item: str, decision: Decision) -> bool:
    """Whether a person has already made this very decision on the item."""
    if item not in view.decided:
        return False
    if decision.choice is Choice.EDIT:
        decision = _edit(view, view.items[item], decision)
    recorded = view.decided[item].decision
    return recorded.model_copy(update={"after_hand_commits": False}) == decision


def editable(item: Item) -> str:
    if item.editable is None or item.kind is not ItemKind.APPROVAL:
        advice = "" if item.no_author else " To have it changed, reject it with --reason."
        raise BadInput(f"{item.id} has no document to edit.{advice}")
    return item.editable


def _edit(view: RunView, item: Item, decision: Decision) -> Decision:
    """Check an edit. If it changes nothing, it is a plain approval."""
    text = plain(as_typed(decision.text))
    if text.strip() == plain(editable(item)).strip():
        return Decision(choice=Choice.APPROVE)
    if item.is_plan:
        from crewline.model.plans import from_yaml

        from_yaml(text, [row.id for each in view.amendments[-1:] for row in each.landed])  # raises if invalid
    return decision.model_copy(update={"text": text})


def find_item(view: RunView, name: str | None) -> Item:
    """The waiting item with this id, or of this task. With no name, the only item that waits."""
    waiting = view.waiting
    found = [item for item in waiting if item.id == name] or [i for i in waiting if name in (None, i.task)]
    found = [item for item in found if item.kind is not ItemKind.TAKEN] or found
    if len(found) == 1:
        return found[0]
    if name in view.decided and name:
        raise _already_decided(view, name)
    if not waiting:
        raise BadInput(f"nothing waits for a decision in run {view.id}. Its state is {view.state}.")
    listing = "".join(
        f"\n  {i.id}  {i.kind}  {i.task or '(the run)'}: {headline(i.text, 70)}" for i in found or waiting
    )
    if found:
        raise BadInput(f"several items are waiting. Name one by its id or its task:{listing}")
    raise BadInput(f'"{name}" is not waiting. These items are:{listing}')


def _already_decided(view: RunView, item: str) -> BadInput:
    decision = view.decided[item].decision
    what = "has expired" if decision.choice is Choice.EXPIRE else f"was already decided ({decision.choice})"
    newer = [each.id for each in view.waiting if each.task == view.items[item].task]
    hint = f" It is outdated. To see what waits now: crewline show {view.id} {newer[-1]}" if newer else ""
    return BadInput(f"{item} {what}, so nothing was changed.{hint}")
