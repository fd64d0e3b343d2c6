"""Shows a run as it goes: a live table in a terminal, plain lines anywhere else."""

import contextlib
import threading
import time
from collections.abc import Iterator

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from crewline.cli import output, summary
from crewline.cli.tables import table_of
from crewline.jobs.terminal import SCREEN
from crewline.journal.state import RunView
from crewline.model import events
from crewline.reports.lines import event_line
from crewline.reports.wording import duration

_EVERY_S = 0.25
_NOTABLE = (
    *(events.RunStarted, events.DriveStarted, events.Warned, events.SentBack, events.TaskEnded),
    *(events.Asked, events.Paused, events.Steered),
)


@contextlib.contextmanager
def showing_progress(out: Console, view: RunView, *, table: bool, asks: bool) -> Iterator[None]:
    """Show the run's progress for the length of the block.

    A thread of its own reads the journal, so a slow or closed pipe never blocks the run. With `asks`, items
    outside the tasks get no line here, since a prompt is about to show them.
    """
    finished = threading.Event()
    view.live = True

    def follow() -> None:
        with contextlib.suppress(OSError, SystemExit), contextlib.ExitStack() as stack:
            live = None
            if table and out.is_terminal and not out.is_dumb_terminal:
                live = stack.enter_context(Live(console=out, auto_refresh=False, transient=True))
            while True:
                last = finished.is_set()
                for logged in view.refresh():
                    event = logged.event
                    if (
                        asks
                        and isinstance(event, events.Asked)
                        and event.item.task is None
                        and event.item in view.waiting
                    ):
                        continue
                    if (not live or isinstance(event, _NOTABLE)) and (text := event_line(logged)):
                        with SCREEN:
                            out.print(text) if live else print(text, file=out.file, flush=True)
                if last:
                    return
                if live:
                    live.update(_live_table(out, view), refresh=True)
                finished.wait(_EVERY_S)

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def _live_table(out: Console, view: RunView) -> RenderableType:
    states = view.task_states()
    shown = summary.most_urgent(states, max(out.height - 6, 3))
    rows = [summary.row(view.tasks[id_], *states[id_]) for id_ in shown]
    for job in view.jobs.values():
        if job.task is None and not job.ended:
            rows.append(
                ["(the run)", output.state("running"), duration(time.time() - job.started), "", job.label]
            )
    more = [Text(f"and {len(states) - len(shown)} more", style="dim")] if len(states) > len(shown) else []
    return Group("", summary.heading(view), table_of(out, summary.HEADINGS, rows), *more)
