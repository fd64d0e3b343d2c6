"""Finds the two commits to compare for the diff of a run, a task or a waiting item."""

from crewline.journal.state import RunView
from crewline.model.errors import BadInput
from crewline.runs.project import Project
from crewline.runs.standing import locate_branch


def change_of(project: Project, view: RunView, name: str | None) -> tuple[str, str]:
    """The commits before and after the change. `name` is a task's id, an item's id, or None for the run."""
    base, fetched = view.base, None
    if project.is_shared:
        from crewline.runs.exchanges import exchange_of  # imports asyncio, which would slow `status`

        exchange, ref = exchange_of(project, view.id, view.started)
        exchange.get_all()
        fetched = exchange.tip(ref) if name is None else None
    if name is None:
        if tip := fetched or locate_branch(project.repo, view)[1]:
            return base, tip
        raise BadInput(
            f"the branch {view.started.branch} is gone, and this repository no longer has its commits."
        )
    if (item := view.items.get(name)) and item.base and item.commit:
        return item.base, item.commit
    task = view.items[name].task if name in view.items else name
    if task is not None and (end := view.task(task).end) and end.commit:
        if not project.repo.objects.id_of(end.commit):  # git may have collected it after a squash merge
            raise BadInput(
                f"{task} landed as {end.commit[:8]}, and this repository no longer has that commit."
            )
        return f"{end.commit}^", end.commit
    work = view.work.get(task)
    return (work.base, work.commit) if work else (base, base)
