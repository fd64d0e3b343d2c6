"""Handles changes to submodules, which can't land. The author is told, so none is dropped silently."""

from crewline.engine.asking import Answered, Approved, Rejected, ask
from crewline.engine.context import Cursor, Work
from crewline.engine.rework.rounds import send_back
from crewline.model.decisions import ItemKind
from crewline.model.proof import Objection
from crewline.workspace.submodule_edits import PATCH


def send_back_edits(at: Cursor, work: Work, edits: dict[str, str]) -> None:
    """Send back the `edits` that `kept_edits` found. Returns if the author may try again."""
    patch = b"".join(at.run.repo.read(commit, PATCH) or b"" for commit in edits).decode(errors="replace")
    text = (
        f"{_describe_edits(at, edits)}\nThe submodules are back as they were. Do the work outside them. "
        "If that can't be done, say that you are blocked, and why."
    )
    logs = {PATCH: at.run.state.journal.put(patch)} if patch else {}
    send_back(at, work, [Objection(source="the submodule check", text=text, logs=logs)])


def may_go_without(at: Cursor, work: Work, edits: dict[str, str], has_reworked: bool) -> bool:
    """Whether the work may continue without the submodule edits that were sent back.

    If the author changed nothing else in their place, a person decides.
    """
    problem = _describe_edits(at, edits)
    if not has_reworked:
        text = (
            f"{problem}\nThe agent was told so, and changed nothing else. "
            "Waive this to continue without those changes."
        )
        match ask(at, work, ItemKind.WAIVER, text):
            case Answered(said) | Rejected(said):
                at.guidance.append(said)
                send_back(at, work, [Objection.of_person(f"a person did not waive this: {problem}")])
                return False
            case Approved():
                pass
    at.run.ledger.warn(f"{at.task_id or at.step} continues, but {problem}")
    return True


def _describe_edits(at: Cursor, edits: dict[str, str]) -> str:
    lines = dict.fromkeys(line for text in edits.values() for line in text.splitlines())
    kept = [f"git show {commit[:12]}:{PATCH}" for commit in edits if at.run.repo.read(commit, PATCH)]
    head = f"changes to a submodule can't land, since it is another repository ({'; '.join(lines)})."
    return f"{head}\nThe edits are kept: {'; '.join(kept)}" if kept else head
