"""The last pull request, which carries the run's report and is a person's to merge."""

from crewline.engine.ends import check_head
from crewline.engine.forge import branch
from crewline.engine.forge.writes import comment, pull_request
from crewline.engine.scope import Scope
from crewline.model.errors import Fault
from crewline.model.events import DriveStopped, Published
from crewline.model.states import RunState
from crewline.model.text import headline
from crewline.process.threads import blocking
from crewline.reports.markdown import report
from crewline.reports.view import RunView


async def finish(scope: Scope) -> None:
    """Only a head that has passed the gates is pushed."""
    run, target = scope.run, scope.run.frozen.target
    assert target
    for _ in range(10):
        await branch.take_in(run)
        await check_head(scope)
        if run.head == run.started.base:
            run.ledger.warn("nothing changed, so nothing was pushed.")
            return
        if await blocking(run.link.remote.push, run.head, branch.name(run)):
            break
    else:
        raise Fault(f"{branch.name(run)} keeps moving on the forge.")
    view = RunView(run.ledger.journal, run.id)
    view.refresh()
    view.stopped = DriveStopped(state=RunState.DONE)
    if target.revises:
        handled = " ".join(id_ for id_, task in view.tasks.items() if task.end and task.end.commit)
        await comment(run, "_forge/end", target.revises, f"<!-- crewline-handled:{handled} -->", report(view))
        url = (await blocking(run.link.forge.pull, target.revises)).url
        run.ledger.record(Published(what="pull request", number=target.revises, url=url, task=None))
    elif target.ends_with_pull:
        branches, link = (branch.name(run), target.default_branch), f"For #{run.spec[0]}." if run.spec else ""
        await pull_request(run, "_forge/end", None, branches, _title(scope, view), link, report(view))


def _title(scope: Scope, view: RunView) -> str:
    specs = [each.text for each in view.documents if each.criteria]
    tasks = [task.row.title for task in view.tasks.values() if task.end and task.end.commit]
    more = f", and {len(tasks) - 1} more" if len(tasks) > 1 else ""
    about = scope.run.spec[1] if scope.run.spec else specs[-1] if specs else tasks[0] + more if tasks else ""
    return headline(about or scope.frame.input).lstrip("# ") or f"Run {scope.run.id}"
