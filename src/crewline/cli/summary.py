"""Prints a run's summary: what needs a person, then what to check, then the tasks."""

from collections import Counter
from collections.abc import Container, Mapping
from textwrap import indent

from rich.console import Console
from rich.text import Text

from crewline.cli import output
from crewline.cli.items import print_advice, print_advice_for, print_item
from crewline.cli.tables import print_table
from crewline.journal.parts.tasks import TaskView
from crewline.journal.state import RunView
from crewline.model.states import TaskState
from crewline.model.text import headline, plain
from crewline.reports.advice import branch_of, next_steps
from crewline.reports.doubts import doubts_of
from crewline.reports.needs import Need, needs_of
from crewline.reports.present import activities, standing_text
from crewline.reports.wording import duration, moment, money
from crewline.runs.project import Project
from crewline.runs.standing import standing_of

HEADINGS = ("task", "state", "time", "cost", "")
_ITEM_LINES = 30
_CAUSE_LINES = 8
_MOST_ROWS = 20
_URGENT = (TaskState.RUNNING, TaskState.WAITING, TaskState.FAILED, TaskState.PENDING)


def heading(view: RunView, branch: str | None = None) -> Text:
    """The summary's first line. `branch` is the branch's current name, if the caller has looked it up."""
    counts = Counter(state for state, _ in view.task_states().values())
    facts = [f"{counts[TaskState.DONE]} of {len(view.tasks)} tasks done"] if view.tasks else []
    facts += ["degraded"] if view.degraded else []
    if cost := money(view.cost_usd):
        facts.append(f"{cost} (an estimate)" if view.cost_is_estimate else cost)
    if view.spent_tokens:
        facts.append(f"{view.spent_tokens:,} tokens")
    if until := view.paused_until:
        facts.append(f"paused until {moment(until)}")
    if branch := branch or branch_of(view):
        facts.append(f"branch {branch}")
    title = Text(f"Run {view.id} ({view.started.workflow}): ", style="bold")
    return Text.assemble(title, output.state(view.state), *(f", {fact}" for fact in facts))


def row(task: TaskView, state: TaskState, reason: str | None) -> list[str | Text]:
    if task.end and task.end.commit:
        detail = f"{task.end.commit[:8]} {task.end.evidence}: {headline(task.row.title, 60)}"
    elif task.is_taken and state is TaskState.WAITING:
        detail = "taken by a person"
    elif state is TaskState.RUNNING:
        detail = ", ".join(job.label for job in task.jobs if not job.ended) or "queued"
    else:
        detail = headline(reason or task.row.title, 90)
    spent = duration(task.seconds) if task.jobs else ""
    return [headline(task.row.id, 32), output.state(state), spent, money(task.cost_usd), detail]


def print_summary(out: Console, project: Project, view: RunView, seen: Container[str] = ()) -> None:
    """Print the summary. Items whose ids are in `seen` were just shown in full, so they get one line."""
    standing = standing_of(project, view)
    out.print(heading(view, standing.branch))
    for item in view.waiting:
        if item.id in seen:
            out.print(f"\nStill waiting ({item.kind} {item.id}): {headline(item.text, 50)}")
        else:
            print_item(out, project, view, item, _ITEM_LINES)
        print_advice_for(out, view, item)
    for need in needs_of(view, standing):
        _print_need(out, need)
    _print_lines(out, _doubt_lines(view))
    _print_lines(out, [Text.assemble(("now: ", "cyan"), plain(each)) for each in activities(view)])
    if view.tasks:
        out.print()
        _print_tasks(out, view)
    fate = [Text(plain(text))] if (text := standing_text(view, standing)) else []
    steps = [
        Text.assemble(f"{purpose}: ", (command, "bold")) for purpose, command in next_steps(view, standing)
    ]
    _print_lines(out, [*fate, *steps])


def _print_need(out: Console, need: Need) -> None:
    first, *rest = plain(need.text).strip().splitlines()
    out.print(Text(f"\n{first}", style="bold yellow"))
    if len(rest) > _CAUSE_LINES:
        rest = ["…", *rest[-_CAUSE_LINES:]]  # a log ends with what matters
    if rest:
        out.print(indent("\n".join(rest), "    "))
    for advice in need.advice:
        print_advice(out, advice)


def _doubt_lines(view: RunView) -> list[Text]:
    lines = []
    for kind in doubts_of(view):
        is_grave = kind.label == "degraded"
        label = (f"{kind.label}: ", "bold red" if is_grave else "yellow")
        lines += [
            Text.assemble(label, plain(text if is_grave else text.partition("\n")[0])) for text in kind.texts
        ]
    return lines


def _print_lines(out: Console, lines: list[Text]) -> None:
    if lines:
        out.print()
    for line in lines:
        out.print(line, soft_wrap=True)  # so that a command can be copied


def _print_tasks(out: Console, view: RunView) -> None:
    """Print the table of tasks. A terminal gets only the most urgent, so that the top stays in view."""
    states = view.task_states()
    shown = most_urgent(states, _MOST_ROWS) if out.is_terminal else list(states)
    print_table(out, HEADINGS, (row(view.tasks[id_], *states[id_]) for id_ in shown))
    if more := len(states) - len(shown):
        out.print(Text(f"and {more} more, which `crewline report {view.id}` lists", style="dim"))


def most_urgent(states: Mapping[str, tuple[TaskState, str | None]], most: int) -> list[str]:
    """The ids of the `most` tasks that most need attention, in the order of the task list."""
    ranks = {
        id_: _URGENT.index(state) if state in _URGENT else len(_URGENT) for id_, (state, _) in states.items()
    }
    kept = set(sorted(ranks, key=ranks.__getitem__)[:most])
    return [id_ for id_ in states if id_ in kept]
