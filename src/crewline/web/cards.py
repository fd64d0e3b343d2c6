"""What card.html shows of a waiting item."""

from dataclasses import dataclass

from crewline.journal.state import RunView
from crewline.model.decisions import Item, ItemKind
from crewline.model.proof import Proof
from crewline.runs.project import Project
from crewline.web.diffs import ShownDiff, shown_diff


@dataclass(frozen=True)
class Card:
    view: RunView
    item: Item
    diff: ShownDiff | None = None
    proof: Proof | None = None
    """The proof of the work that the card shows, if there is one."""


def shown_card(project: Project, view: RunView, item: Item) -> Card:
    # A taken task's folder has moved on from the recorded work and its proof.
    if item.kind is ItemKind.TAKEN or (not item.commit and (item.task is None or item.task not in view.work)):
        return Card(view, item)
    recorded = view.proofs.get(item.task)
    proof = Proof.model_validate(recorded) if recorded else None
    objected = [name for each in proof.objections for name in each.about] if proof else []
    diff = shown_diff(project, view, item.id, objected)
    return Card(view, item, diff if diff.files or diff.problem else None, proof)
