import sys
from typing import Annotated

import typer

from crewline.cli.options import Detach, EditsTests, Json


def run(
    workflow: Annotated[
        str,
        typer.Argument(
            metavar="WORKFLOW",
            help="The workflow, such as feature, fix or tasks. `crewline eject` lists the built-in ones.",
        ),
    ],
    text: Annotated[
        str,
        typer.Argument(
            metavar="[TEXT]",
            help="The workflow's input: an idea, a sentence, or a folder or file of tasks.",
            show_default=False,
        ),
    ] = "",
    yes: Annotated[
        bool,
        typer.Option(
            "--yes",
            help="Give approvals and accept an interview's recommended answers, for the whole run. You are "
            "still asked about waivers, irreversible effects, and tasks marked `mode: hitl` (human "
            "in the loop) or `tier: critical`.",
        ),
    ] = False,
    as_json: Json = False,
    base: Annotated[str, typer.Option(metavar="REF", help="The commit to start from.")] = "HEAD",
    branch: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The name of the run's new branch. It must be unused. By default, from the setting "
            "`git.branch`.",
        ),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="ID,…", help="Do only these tasks, and the tasks that they depend on."),
    ] = None,
    detach: Detach = False,
    edits_tests: EditsTests = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="Set one of the workflow's named inputs. Repeatable."
        ),
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Do only the next task of the list.")] = False,
    watch: Annotated[
        bool,
        typer.Option(
            "--watch",
            help="Like --once, but in the agent's own interactive screen. When you quit the agent, its "
            "work is proven and reviewed as usual. That call has no time limit, transcript or "
            "recorded cost. Needs a terminal on Linux or macOS.",
        ),
    ] = False,
    pull: Annotated[
        bool, typer.Option("--pr", help="End by opening a pull request that contains the report.")
    ] = False,
    draft: Annotated[bool, typer.Option("--draft", help="Like --pr, but open a draft.")] = False,
    key: Annotated[
        str | None,
        typer.Option(
            metavar="KEY",
            help="Start at most one run with this key, for cron jobs and hooks. A repeat of the command "
            "continues or reports that run.",
        ),
    ] = None,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run",
            help="Start nothing. Show the tasks, gates, agents and minimum number of calls. The JSON has "
            "`tasks`, `gates`, `agents`, `least_calls` and `warnings`.",
        ),
    ] = False,
) -> None:
    """Start a run of a workflow.

    The run starts from HEAD and builds a new branch. It never changes your checkout, and it names any
    uncommitted files that it leaves out. It continues until it ends, or until all that is left waits for you.
    It keeps the machine awake meanwhile, but closing a laptop's lid usually still puts it to sleep.

    In a terminal, the run then asks for your decisions in place. Type `later` (`/later` at a question) to
    leave one waiting. With --json, --detach or no terminal, nothing prompts.

    Ctrl-C, or even `kill -9`, stops the run and its agents. `crewline resume` continues it, and repeats no
    finished call.

    \b
    Examples:
      crewline run feature "Let people export a report as CSV"
      crewline run fix "Quote commas in CSV cells" --pr
      crewline run tasks tasks/ --yes --detach
    """
    from crewline.jobs.terminal import has_terminal
    from crewline.journal.state import RunView
    from crewline.model.text import storable
    from crewline.runs.order import Order
    from crewline.runs.outset import warm_up
    from crewline.runs.project import Project
    from crewline.runs.start import prepare, start

    if any("=" not in each for each in inputs or ()):
        raise typer.BadParameter("--set takes NAME=VALUE.")
    if watch and (as_json or detach or sys.platform == "win32" or not has_terminal()):
        raise typer.BadParameter("--watch needs a Unix terminal, and can't be used with --json or --detach.")
    given = dict(storable(each).split("=", 1) for each in inputs or ())
    project = Project.at()
    order = Order(
        workflow,
        storable(text),
        base=base,
        branch=branch,
        yes=yes,
        key=key and storable(key),
        edits_tests=edits_tests or (),
        inputs=given,
        only=only or None,
        once=once or watch,
        watch=watch,
        pull=pull or draft,
        draft=draft,
    )
    if dry_run:
        from crewline.cli.dry_run import print_dry_run

        print_dry_run(prepare(project, order), as_json)
        return
    started = start(project, order)
    if not (detach or key):  # a run with a key may have begun long ago
        warm_up(project, started)
    # Imported late, so that the processes from `warm_up` start meanwhile.
    from crewline.cli.driving import drive_and_report
    from crewline.cli.task_lists import print_lists_of

    print_lists_of(project, started, as_json)
    view = RunView(project.journal, started)
    drive_and_report(project, view, as_json=as_json, detached=detach, patient=key is not None)
