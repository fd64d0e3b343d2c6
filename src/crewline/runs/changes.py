"""The two commits between which a run's or a task's change lies."""

from crewline.journal.state import RunView
from crewline.model.errors import BadInput
from crewline.runs.project import Project
from crewline.runs.standing import whereabouts


def change_of(project: Project, view: RunView, name: str | None) -> tuple[str, str]:
    """`name` is a task's id or a waiting item's."""
    base, fetched = view.base, None
    if project.is_shared:
        from crewline.runs.exchanges import exchange_of  # it imports asyncio, which `status` does without

        exchange, ref = exchange_of(project, view.id, view.started)
        exchange.get_all()
        fetched = exchange.tip(ref) if name is None else None
    if name is None:
        if tip := fetched or whereabouts(project.repo, view)[1]:
            return base, tip
        raise BadInput(
            f"the branch {view.started.branch} is gone, and this repository no longer has its commits."
        )
    if (item := view.items.get(name)) and item.base and item.commit:
        return item.base, item.commit
    task = view.items[name].task if name in view.items else name
    if task is not None and (end := view.task(task).end) and end.commit:
        if not project.repo.objects.id_of(end.commit):  # as after a squash, once git has collected it
            raise BadInput(
                f"{task} landed as {end.commit[:8]}, and this repository no longer has that commit."
            )
        return f"{end.commit}^", end.commit
    work = view.work.get(task)
    return (work.base, work.commit) if work else (base, base)
