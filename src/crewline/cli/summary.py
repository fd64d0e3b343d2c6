"""A run for a person: what landed, what waits and why, and what to type next."""

from collections import Counter
from collections.abc import Container

from rich.console import Console
from rich.text import Text

from crewline.cli import output
from crewline.cli.items import print_item, print_ways
from crewline.journal.state import RunView, TaskView
from crewline.model.states import TaskState
from crewline.model.text import headline, plain
from crewline.reports.advice import branch_of, next_steps
from crewline.reports.lines import duration, moment, money
from crewline.runs.project import Project

HEADINGS = ("task", "state", "time", "cost", "")
_ITEM_LINES = 30


def heading(view: RunView) -> Text:
    counts = Counter(state for state, _ in view.task_states().values())
    facts = [f"{counts[TaskState.DONE]} of {len(view.tasks)} tasks done"] if view.tasks else []
    facts += ["degraded"] if view.degraded else []
    if cost := money(view.cost_usd):
        facts.append(f"{cost} (an estimate)" if view.cost_is_estimate else cost)
    if until := view.paused_until:
        facts.append(f"paused until {moment(until)}")
    if branch := branch_of(view):
        facts.append(f"branch {branch}")
    title = Text(f"Run {view.id} ({view.started.workflow}): ", style="bold")
    return Text.assemble(title, output.state(view.state), *(f", {fact}" for fact in facts))


def row(task: TaskView, state: TaskState, reason: str | None) -> list[str | Text]:
    if task.end and task.end.commit:
        detail = f"{task.end.commit[:8]} {task.end.evidence}: {headline(task.row.title, 60)}"
    elif state is TaskState.RUNNING:
        detail = ", ".join(job.label for job in task.jobs if not job.ended) or "queued"
    else:
        detail = headline(reason or task.row.title, 90)
    spent = duration(task.seconds) if task.jobs else ""
    return [headline(task.row.id, 32), output.state(state), spent, money(task.cost_usd), detail]


def print_summary(out: Console, project: Project, view: RunView, seen: Container[str] = ()) -> None:
    """The items in `seen` have just been shown in full."""
    out.print(heading(view))
    if view.tasks:
        rows = (row(view.tasks[id_], *standing) for id_, standing in view.task_states().items())
        output.print_table(out, HEADINGS, rows)
    for text in view.degraded:
        out.print(Text.assemble(("degraded: ", "bold red"), plain(text)))
    for warning in (each for each in view.warnings if each not in view.degraded):
        out.print(Text.assemble(("warning: ", "yellow"), plain(warning).partition("\n")[0]))
    if view.stopped and view.stopped.reason:
        out.print(f"\nThe run failed: {plain(view.stopped.reason)}")
    for item in view.waiting:
        if item.id in seen:
            out.print(f"\nStill waiting ({item.kind} {item.id}): {headline(item.text, 50)}")
        else:
            print_item(out, project, view, item, _ITEM_LINES)
        print_ways(out, view, item)
    if steps := next_steps(view):
        out.print()
        for purpose, command in steps:
            out.print(Text.assemble(f"{purpose}: ", (command, "bold")), soft_wrap=True)
