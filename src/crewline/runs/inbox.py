"""What waits across all runs, read without opening those that have ended."""

import re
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


def waiting(project: Project) -> list[tuple[RunView, Item]]:
    """Newest first."""
    asked = project.journal.undecided() if project.has_journal else []
    views = {run: project.view(run) for run in {run for run, _ in asked}}
    found = [(views[run], views[run].items[id_]) for run, id_ in asked]
    return [(view, item) for view, item in found if item in view.waiting]


def waiting_count(project: Project) -> int:
    """It opens only the runs that have an undecided item, and starts no process."""
    return len(waiting(project))


def resumable(project: Project) -> list[RunView]:
    """The runs that nobody drives, and that need no decision to go on."""
    runs = project.journal.unended() if project.has_journal else []
    views = [project.view(run) for run in runs if not project.journal.is_live(run)]
    return [view for view in views if not (view.live or view.state.ended or view.waiting)]


def card(project: Project, view: RunView, item: Item) -> Card:
    # A taken task's folder has moved on from the recorded work and its proof.
    if item.kind is ItemKind.TAKEN or (not item.commit and (item.task is None or item.task not in view.work)):
        return Card(view, item, "", None)
    recorded = view.proofs.get(item.task)
    proof = Proof.model_validate(recorded) if recorded else None
    diff = project.repo.diff(*change_of(project, view, item.id))
    return Card(view, item, _objected_first(diff, proof) if proof and proof.objections else diff, proof)


def _objected_first(diff: str, proof: Proof) -> str:
    """A long diff is cut off. The other files follow by size, since a test's id need not name its file."""
    named = "\n".join(word for each in proof.objections for word in (each.text, *each.about))

    def rank(patch: str) -> tuple[bool, int]:
        paths = re.match(r'diff --git "?a/(.*?)"? "?b/(.*?)"?\n', patch)
        return not (paths and any(path in named for path in paths.groups())), len(patch)

    return "".join(sorted(re.split(r"(?m)^(?=diff --git )", diff), key=rank))


def latest(project: Project, skip: int, most: int) -> list[RunView]:
    return [project.view(run) for run in project.journal.runs(skip, most)] if project.has_journal else []


def workflows(project: Project) -> list[str]:
    return sorted(layered(folders(project.repo.root, project.package), Folder.workflows))
