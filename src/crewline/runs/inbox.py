"""What waits across all runs, read without opening those that have ended."""

from dataclasses import dataclass

from crewline.crew.layers import Folder, folders, layered
from crewline.journal.state import RunView
from crewline.model.decisions import Item, ItemKind
from crewline.model.proof import Proof
from crewline.runs.changes import change_of
from crewline.runs.project import Project


@dataclass(frozen=True)
class Card:
    view: RunView
    item: Item
    diff: str
    proof: Proof | None
    """Only if it is of the very work that is shown."""


def waiting(project: Project, skip: int, most: int) -> tuple[list[Card], bool]:
    """Newest first, and whether there are more."""
    asked = project.journal.undecided(skip, most + 1) if project.has_journal else []
    views = {run: project.view(run) for run in {run for run, _ in asked[:most]}}
    found = [(views[run], views[run].items[id_]) for run, id_ in asked[:most]]
    return [card(project, view, item) for view, item in found if item in view.waiting], len(asked) > most


def card(project: Project, view: RunView, item: Item) -> Card:
    # A taken task's folder has moved on from the recorded work and its proof.
    if item.kind is ItemKind.TAKEN or (not item.commit and (item.task is None or item.task not in view.work)):
        return Card(view, item, "", None)
    proof = view.proofs.get(item.task)
    return Card(
        view,
        item,
        project.repo.diff(*change_of(project, view, item.id)),
        Proof.model_validate(proof) if proof else None,
    )


def latest(project: Project, skip: int, most: int) -> list[RunView]:
    return [project.view(run) for run in project.journal.runs(skip, most)] if project.has_journal else []


def workflows(project: Project) -> list[str]:
    return sorted(layered(folders(project.repo.root, project.package), Folder.workflows))


def waiting_count(project: Project) -> int:
    """One query: no run is opened."""
    return len(project.journal.undecided()) if project.has_journal else 0
