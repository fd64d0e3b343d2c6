from pathlib import Path
from typing import Annotated

import typer

from crewline.cli.options import Json


def tasks(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A folder or a file of tasks.")],
    as_json: Json = False,
) -> None:
    """Show how a task list is read, without running it.

    Use this to check each task's id, state and dependencies before you pay for a run.

    \b
    Example:
      crewline tasks tasks/
    """
    from crewline.cli import output
    from crewline.cli.tables import print_table
    from crewline.model.text import some
    from crewline.tasklists.formats import FORMATS
    from crewline.tasklists.ordering import to_run
    from crewline.tasklists.read import read_tasks

    found = read_tasks(path)
    if as_json:
        hidden = {"line", "tracked", "covers", "format", "done_status", "parent"}
        output.print_json([task.model_dump(mode="json", exclude=hidden) for task in found])
    else:
        needs = {t.id: t.depends_on for t in to_run(found, FORMATS[found[0].format].is_ordered)}
        rows = (
            (
                t.id,
                output.state("done" if t.done else "skipped" if t.skipped else "todo"),
                some(needs.get(t.id, []), 3),
                t.title,
            )
            for t in found
        )
        print_table(output.console(), ("task", "state", "needs", "title"), rows)
