"""What `run --dry-run` prints."""

from rich.console import Console

from crewline.cli import output
from crewline.cli.tables import print_table
from crewline.cli.task_lists import print_lists
from crewline.model.text import headline, plain, typed
from crewline.runs.forecast import Forecast
from crewline.runs.start import Prepared


def print_dry_run(prepared: Prepared, as_json: bool) -> None:
    forecast = Forecast.of(prepared.frozen, prepared.started.workflow, prepared.started.input)
    _print_for_people(output.console(stderr=as_json), prepared, forecast)
    if as_json:
        output.print_json(_document(prepared, forecast))


def _print_for_people(out: Console, prepared: Prepared, forecast: Forecast) -> None:
    frozen, started = prepared.frozen, prepared.started
    out.print(f"A dry run of {started.workflow}, from {started.base[:8]}. Nothing is started.")
    print_lists(out, frozen.tasks.values(), len(frozen.left_out))
    tasks = [
        [headline(task.id, 32), "done" if task.done else "to do", task.tier or "", headline(task.title, 80)]
        for each in frozen.tasks.values()
        for task in each
    ]
    settings = frozen.crew.settings
    gates = [
        [gate.name, gate.command_from_top + (f"  # for {', '.join(gate.paths)}" if gate.paths else "")]
        for gate in settings.gates
    ]
    setup = [["(setup)", typed(settings.setup)]] if settings.setup else []
    agents = [
        [
            role,
            str(calls),
            " ".join(filter(None, [cast.backend, cast.model, cast.effort and f"({cast.effort})"])),
        ]
        for (role, cast), calls in forecast.calls.items()
    ]
    for headings, rows in (
        (("task", "state", "tier", "title"), tasks),
        (("gate", "command"), setup + gates),
        (("role", "calls", "agent"), agents),
    ):
        if rows:
            out.print()
            print_table(out, headings, rows)
    total = forecast.calls.total()
    out.print(
        f"\nAt least {total} agent call{'s' * (total != 1)}. Questions, rework and large changes add more."
    )
    if forecast.has_unknown_list:
        out.print(
            "Some lists, such as a plan's tasks, are made during the run. Each counts as one entry here."
        )
    for warning in prepared.warnings:
        out.print(f"warning: {plain(warning)}", soft_wrap=True)


def _document(prepared: Prepared, forecast: Forecast) -> dict[str, object]:
    frozen, fields = prepared.frozen, {"id", "title", "done", "depends_on", "tier"}
    return {
        "schema_version": 1,
        "workflow": prepared.started.workflow,
        "tasks": [
            task.model_dump(mode="json", include=fields) for each in frozen.tasks.values() for task in each
        ],
        "gates": [
            gate.model_dump(include={"name", "run", "dir", "paths"}) for gate in frozen.crew.settings.gates
        ],
        "agents": [
            {"role": role, "calls": calls, **cast.model_dump(mode="json")}
            for (role, cast), calls in forecast.calls.items()
        ],
        "least_calls": forecast.calls.total(),
        "warnings": prepared.warnings,
    }
