"""What `approve`, `answer` and `reject` share."""

from crewline.cli.steering import finish, helm_of
from crewline.journal.state import RunView
from crewline.model.decisions import Choice, Decision, Item, ItemKind
from crewline.model.errors import BadInput
from crewline.model.text import plain
from crewline.runs.decide import decide, editable, find_item
from crewline.runs.project import Project


def record(
    run: str, name: str | None, choice: str, text: str = "", *, waive: bool = False, resume: bool = False
) -> None:
    """Record a decision on the item that `name` identifies, and say how the run continues."""
    helm = helm_of(run)
    project, view = helm.project, helm.view
    item = find_item(view, name)
    if choice == Choice.ANSWER and not name and item.kind is ItemKind.STUCK and text in (item.task, item.id):
        raise BadInput(f'the advice is missing. Use: {helm.command("answer", text)} "…"')
    if choice == Choice.EDIT:
        edit(project, view, item)
    else:
        decide(project, view, item.id, Decision(choice=Choice(choice), text=plain(text)), waive=waive)
    said = recorded(view, item)
    if item.task and view.decided[item.id].decision.after_hand_commits:
        give = helm.command("give", item.task, "--from", view.started.branch)
        said += f"\nThe developer will see your commits on the branch. If they finish {item.task}: {give}"
    finish(helm, said, resume)


def recorded(view: RunView, item: Item) -> str:
    view.refresh()
    choice = view.decided[item.id].decision.choice
    return f"Recorded: {choice} for {plain(item.task or 'the run')} ({item.kind} {item.id})."


def edit(project: Project, view: RunView, item: Item, drafts: dict[str, str] | None = None) -> None:
    """Approve the person's edited version. `drafts` keeps refused edits by item, for the next try."""
    from crewline.cli.editor import edited

    drafts = {} if drafts is None else drafts
    with edited(drafts.get(item.id) or editable(item), ".yaml" if item.is_plan else ".md") as text:
        drafts[item.id] = text
        view.refresh()  # the run may have moved on while the editor was open
        decide(project, view, item.id, Decision(choice=Choice.EDIT, text=text))
