"""The entry point, and the one place where errors become a message and an exit code."""

import atexit
import gc
import importlib
import io
import sys
from typing import Annotated

import typer

from crewline.model.errors import CrewlineError

COMMANDS = (
    *("demo", "init", "doctor", "run", "status", "resume", "approve", "answer", "reject", "amend", "cancel"),
    *("runs", "log", "show", "diff", "prove", "clean", "roles", "tasks"),
    *("replay", "stats", "mcp", "serve", "worker"),
    *("report", "ask", "eject", "eval", "check", "schema", "sync", "import_"),
)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"crewline {version('crewline')}")
        raise typer.Exit


def _top(
    _: Annotated[
        bool, typer.Option("--version", callback=_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Turn a task list into a checked git branch, with the coding agents that you already use."""


def _application() -> typer.Typer:
    app = typer.Typer(
        callback=_top,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    # Making a command takes time, and only the help and a mistyped name need them all.
    named = [name for name in COMMANDS if [name.removesuffix("_")] == sys.argv[1:2]]
    for name in named or COMMANDS:
        app.command(name.removesuffix("_"))(
            getattr(importlib.import_module(f"crewline.cli.commands.{name}"), name)
        )
    return app


def main() -> None:
    # Imports make many objects and no garbage. Searching them for some takes a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        _application()(prog_name="crewline")
    except CrewlineError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        print(error, file=sys.stderr)
        sys.exit(1)
    except Exception as error:
        print(f"crewline hit a bug: {error!r}\nThe details are in {_crash_log()}.", file=sys.stderr)
        print("A run that this interrupted can be resumed.", file=sys.stderr)
        sys.exit(1)


def _crash_log() -> str:
    import traceback

    import platformdirs

    file = platformdirs.user_state_path("crewline", ensure_exists=True) / "crash.log"
    file.write_text(traceback.format_exc(), encoding="utf-8", errors="replace")
    return str(file)
