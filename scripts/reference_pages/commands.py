"""The page of commands, from their `--help`."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any  # the types of commands and parameters are private to typer

from typer.main import get_command

from crewline.cli.main import GROUPS, application
from reference_pages.markdown import prose, table


def page() -> Iterator[str]:
    top: Any = get_command(application())
    groups = {
        purpose: [top.commands[module.removesuffix("_")] for module in modules]
        for purpose, modules in GROUPS.items()
    }
    yield "# Commands"
    yield from _help(top.help)
    for purpose, commands in groups.items():
        rows = (
            [f"[`{each.name}`](#crewline-{each.name})", prose(each.help).partition("\n")[0]]
            for each in commands
        )
        yield table((purpose, "what it does"), rows)
    yield "## Global options"
    yield _parameters(top)
    yield from _help(top.epilog, label="## {}")
    for commands in groups.values():
        for command in commands:
            yield f"## crewline {command.name}"
            yield from _help(command.help)
            if command.params:
                arguments = (each.metavar for each in command.params if each.param_type_name == "argument")
                yield f"Usage: `{' '.join(['crewline', command.name, *arguments])}`"
                yield _parameters(command)


def _help(text: str | None, label: str = "{}:") -> Iterator[str]:
    """Help text as Markdown. A paragraph that starts with a backspace has examples or a list of terms."""
    for paragraph in prose(text).split("\n\n"):
        if not paragraph.startswith("\b"):
            yield _with_flags_as_code(paragraph)
            continue
        _, title, lines = paragraph.split("\n", 2)
        lines = textwrap.dedent(lines)
        if title.startswith("Example"):
            yield f"```sh\n{lines}\n```"
        else:
            yield label.format(title.removesuffix(":"))
            entries = (re.split(r" {2,}", entry, maxsplit=1) for entry in re.split(r"\n(?=\S)", lines))
            yield table(("name", "meaning"), ([f"`{term}`", meaning] for term, meaning in entries))


def _parameters(command: Any) -> str:
    return table(("argument or option", "meaning"), map(_parameter, command.params))


def _parameter(parameter: Any) -> list[str]:
    meaning = _with_flags_as_code(prose(parameter.help))
    if parameter.param_type_name == "argument":
        return [f"`{parameter.metavar}`", meaning]
    if parameter.default:
        meaning += f" By default, `{parameter.default}`."
    value = "" if parameter.is_flag else f" {parameter.metavar or parameter.name.upper()}"
    return [", ".join(f"`{flag}{value}`" for flag in parameter.opts), meaning]


def _with_flags_as_code(text: str) -> str:
    return re.sub(r"(`[^`]*`)|(--[a-z-]+|crewline\[\w+\])", lambda found: found[1] or f"`{found[2]}`", text)
