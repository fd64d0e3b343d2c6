"""One waiting item, with all that a person needs to decide it."""

from datetime import UTC, datetime
from textwrap import indent

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from crewline.journal.state import RunView
from crewline.model.decisions import LAPSED, Choice, Item, ItemKind
from crewline.model.text import headline, plain
from crewline.reports.advice import Advice, advice_for, task_command
from crewline.reports.wording import item_title, moment, money
from crewline.runs.changes import change_of
from crewline.runs.project import Project

_STAT_FILES = 15
_MARGIN = 12
_PAST = {
    Choice.APPROVE: "approved",
    Choice.EDIT: "edited",
    Choice.REJECT: "rejected",
    Choice.ANSWER: "answered",
    Choice.RETRY: "retried",
    Choice.EXPIRE: "expired",
}


def print_item(out: Console, project: Project, view: RunView, item: Item, most: int | None = None) -> None:
    """Print an item and its facts. `most` limits the number of lines of its text."""
    is_open = item in view.waiting
    verb = "waited" if item.kind is ItemKind.TAKEN else "asked"
    title = (
        item_title(item) if is_open else f"{plain(item.task or 'The run')} {verb} ({item.kind} {item.id}):"
    )
    _print_text(out, Text.assemble((f"\n{title}", "bold yellow")), item, _lines(view, item, most))
    if is_open and item.kind is ItemKind.TAKEN:  # the person's folder is newer than the recorded work
        _fact(out, "See it", [task_command(view, "diff", item.task or "")])
        return
    _fact(out, "Sources", item.sources)
    _fact(out, "Warnings", item.warnings, "yellow")
    if stat := diff_of(project, view, item, "--stat=68", f"--stat-count={_STAT_FILES}"):
        if " ".join(stat.split()) not in " ".join(item.text.split()):  # a waiver's text has it
            _fact(out, "Changes", [line.strip() for line in stat.splitlines()])
        _fact(out, "See it", [f"crewline diff {view.id} {item.id}"])
    if not is_open:
        _fact(out, "State", [" ".join(item_state(view, item)).strip()])
        return
    if cost := money(view.cost_usd):
        _fact(out, "Cost", [f"{cost} so far" + (" (an estimate)" if view.cost_is_estimate else "")])
    if item.expires_at:
        _fact(out, "Expires", [moment(datetime.fromtimestamp(item.expires_at, UTC))])


def print_advice_for(out: Console, view: RunView, item: Item) -> None:
    """Print the commands that settle the item."""
    for advice in advice_for(view, item):
        print_advice(out, advice)


def print_advice(out: Console, advice: Advice) -> None:
    line = "   |   ".join(advice.commands)
    _fact(out, advice.purpose, [line] if len(line) + _MARGIN <= out.width else advice.commands)


def item_state(view: RunView, item: Item) -> tuple[str, str]:
    """The item's state, and who decided it."""
    if decided := view.decided.get(item.id):
        said = decided.decision
        if said == LAPSED:
            return "outdated", "by a steering command"
        reason = f": {headline(said.text, 60)}" if said.text and said.choice is not Choice.EDIT else ""
        return _PAST[said.choice], f"by {said.by}{reason}"
    return "waiting" if item in view.waiting else "dropped", ""


def diff_of(project: Project, view: RunView, item: Item, *options: str) -> str:
    """The diff that the item is about, or "" if there is none."""
    if not item.commit and (item.task is None or item.task not in view.work):
        return ""
    return plain(project.repo.diff(*change_of(project, view, item.id), *options))


def _lines(view: RunView, item: Item, most: int | None) -> list[str]:
    first, *rest = plain(item.text).strip().splitlines() or [""]
    if most is None or len(rest) <= most:
        return [first, *rest]
    gap = f"… (full text: crewline show {view.id} {item.id})"
    if item.editable is not None:
        return [first, *rest[:most], "", gap]
    return [first, *rest[: most // 3], gap, *rest[-most * 2 // 3 :]]  # a log ends with what matters


def _print_text(out: Console, title: Text, item: Item, lines: list[str]) -> None:
    if item.editable is None:
        is_a_path = item.kind is ItemKind.TAKEN  # which must stay whole, to be copied
        out.print(Text.assemble(title, " ", lines.pop(0)), soft_wrap=is_a_path)
    else:
        out.print(title)
    if item.editable is not None and out.is_terminal:
        from crewline.cli.documents import SafeMarkdown

        out.print(Padding(SafeMarkdown("\n".join(lines), has_commands=item.is_plan), (1, 0, 1, 4)))
    elif lines:
        out.print(indent("\n".join(lines), "    "))


def _fact(out: Console, name: str, lines: list[str], style: str = "") -> None:
    if lines:
        text = indent(plain("\n".join(lines)), " " * _MARGIN).lstrip()
        out.print(Text.assemble((f"  {plain(name)}: ".ljust(_MARGIN), "dim"), (text, style)), soft_wrap=True)
