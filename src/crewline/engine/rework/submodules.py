"""Changes to submodules can't land, so their author is told, and they are never dropped in silence."""

from crewline.engine.asking import Answered, Approved, Rejected, ask
from crewline.engine.context import Cursor, Work
from crewline.engine.rework.rounds import send_back
from crewline.model.decisions import ItemKind
from crewline.model.proof import Objection
from crewline.workspace.submodule_edits import PATCH


def send_back_edits(at: Cursor, work: Work, edits: dict[str, str]) -> None:
    """`edits` are from `kept_edits`. Returns if the author may try again."""
    patch = b"".join(at.run.repo.read(commit, PATCH) or b"" for commit in edits).decode(errors="replace")
    text = (
        f"{_account(at, edits)}\nThe submodules are back as they were. Do the work outside them. "
        "If that can't be done, say that you are blocked, and why."
    )
    logs = {PATCH: at.run.state.journal.put(patch)} if patch else {}
    send_back(at, work, [Objection(source="the submodule check", text=text, logs=logs)])


def may_go_without(at: Cursor, work: Work, edits: dict[str, str], has_reworked: bool) -> bool:
    """For an author that was told and has finished. If it put nothing in their place, a person decides."""
    account = _account(at, edits)
    if not has_reworked:
        text = f"{account}\nIts author was told, and changed nothing else. Waive this to go on without them."
        match ask(at, work, ItemKind.WAIVER, text):
            case Answered(said) | Rejected(said):
                at.guidance.append(said)
                send_back(at, work, [Objection.of_person(f"a person did not waive this: {account}")])
                return False
            case Approved():
                pass
    at.run.ledger.warn(f"{at.task_id or at.step} goes on, but {account}")
    return True


def _account(at: Cursor, edits: dict[str, str]) -> str:
    lines = dict.fromkeys(line for text in edits.values() for line in text.splitlines())
    kept = [f"git show {commit[:12]}:{PATCH}" for commit in edits if at.run.repo.read(commit, PATCH)]
    head = f"changes to a submodule can't land, since it is another repository ({'; '.join(lines)})."
    return f"{head}\nThe edits are kept: {'; '.join(kept)}" if kept else head
