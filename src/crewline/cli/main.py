"""The entry point, and the one place where errors become a message and an exit code."""

import atexit
import gc
import importlib
import sys
from collections.abc import Iterable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from crewline.cli import streams
from crewline.model.errors import CrewlineError

GROUPS = {
    "Every day": ("run", "status", "resume", "approve", "answer", "reject", "diff", "report"),
    "Steer a run": ("tell", "retry", "skip", "add", "take", "give", "update", "amend", "pause", "cancel"),
    "Look closer": ("runs", "log", "show", "serve", "prove", "tasks", "ask"),
    "Set up": ("demo", "init", "doctor", "roles", "eject", "sync", "import_", "schema", "clean"),
    "Measure and operate": ("stats", "eval", "replay", "check", "worker", "mcp"),
}
COMMANDS = tuple(module for modules in GROUPS.values() for module in modules)

_EPILOG = """
\b
Exit codes:
  0    Success. For `run` and `resume`, the run is done or detached.
  1    The run failed or was cancelled, or a check found a problem.
  2    Bad usage or bad input. Nothing was started or recorded.
  3    The run is waiting for you.
  130  The run was interrupted or paused.

\b
Environment variables:
  CREWLINE_FORGE_TOKEN         The forge's token, if not its usual one
  CREWLINE_DATABASE_URL        A PostgreSQL database shared with workers
  CREWLINE_SANDBOX             On Linux, bubblewrap or sandbox-runtime
  VISUAL, EDITOR               The editor for documents and plans
  OTEL_EXPORTER_OTLP_ENDPOINT  Where to send each run as a trace, by OTLP
                               over HTTP, with no prompts or outputs.
                               Needs the extra crewline[otel].
"""


class _GroupedHelp(TyperGroup):
    """Typer groups commands only with rich, which is slow to import."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:  # their types are private to typer
        width = max(map(len, self.commands))
        room = formatter.width - 6 - width
        for purpose, modules in GROUPS.items():
            names = [module.removesuffix("_") for module in modules]
            rows = [(name.ljust(width), self.commands[name].get_short_help_str(room)) for name in names]
            with formatter.section(purpose):
                formatter.write_dl(rows)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] == "merge":
            ctx.fail("crewline never merges. `crewline status` shows a finished run's `git merge` command.")
        if args[0] in ("fix", "feature") or " " in args[0]:
            ctx.fail('To start work, use: crewline run fix "…", or crewline run feature "…"')
        return super().resolve_command(ctx, args)


class _PlainArguments(TyperCommand):
    """Shows arguments as `RUN [TASK]`. Typer's own help has `{RUN} [[TASK]]`, and Python's types."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.allow_extra_args = True
        if (extra := super().parse_args(ctx, args)) and not ctx.resilient_parsing:
            ctx.fail(f"Too many arguments: {' '.join(extra)}. If they belong to a text, put it in quotes.")
        return extra

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(each.metavar for each in self._parameters(ctx, "argument"))]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments = [(each.metavar, each.help) for each in self._parameters(ctx, "argument")]
        options = [each.get_help_record(ctx) for each in self._parameters(ctx, "option")]
        for heading, rows in (("Arguments", arguments), ("Options", options)):
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)

    def _parameters(self, ctx: Any, kind: str) -> list[Any]:
        return [each for each in self.get_params(ctx) if each.param_type_name == kind]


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
    """Turn one sentence or a task list into a checked git branch, with the coding agents that you use.

    Try `crewline demo`, which needs no key. Then run `crewline init` in your project. `crewline COMMAND
    --help` explains one command, and the manual's glossary (docs/glossary.md) explains the words.
    """


def application(modules: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        cls=_GroupedHelp,
        callback=_top,
        epilog=_EPILOG,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in modules:
        app.command(name.removesuffix("_"), cls=_PlainArguments)(
            getattr(importlib.import_module(f"crewline.cli.commands.{name}"), name)
        )
    return app


def main() -> None:
    # Imports make many objects and no garbage. Collecting them would take a fifth of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    streams.prepare()
    # Building a command takes time, and only the help and a mistyped name need them all.
    named = [name for name in COMMANDS if [name.removesuffix("_")] == sys.argv[1:2]]
    try:
        application(named or COMMANDS)(prog_name="crewline")
    except CrewlineError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        print(error, file=sys.stderr)
        sys.exit(1)
    except Exception as error:
        print(f"crewline hit a bug: {error!r}\nThe details are in {_crash_log()}.", file=sys.stderr)
        print("If this interrupted a run, continue it with: crewline resume", file=sys.stderr)
        sys.exit(1)


def _crash_log() -> str:
    import traceback

    import platformdirs

    file = platformdirs.user_state_path("crewline", ensure_exists=True) / "crash.log"
    file.write_text(traceback.format_exc(), encoding="utf-8", errors="replace")
    return str(file)
