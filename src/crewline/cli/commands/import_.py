from pathlib import Path
from typing import Annotated

import typer


def import_(
    path: Annotated[
        Path | None,
        typer.Argument(
            metavar="[PATH]", help="A project, a tool's folder or a file. By default, this project."
        ),
    ] = None,
) -> None:
    """Bring other tools' agents, commands, rules and MCP servers into .ai/."""
    import sys

    from crewline.git.repository import top_or_here
    from crewline.model.text import plain, some
    from crewline.setup.importing import import_files

    outcome = import_files(top_or_here(Path.cwd()), path)
    lines = []
    for added in outcome.added:
        lines.append(f"Added the {added.what} to {added.file}, from {added.origin}.")
        lines += ["  It takes the place of the built-in role."] if added.replaces else []
        lines += [f"  Lost: {'; '.join(added.lost)}."] if added.lost else []
    reasons: dict[str, list[str]] = {}
    for skipped in outcome.skipped:
        reasons.setdefault(skipped.reason, []).append(skipped.origin)
    lines += [f"Skipped {some(origins)}: {reason}." for reason, origins in reasons.items()]
    print(plain("\n".join([*lines, f"{len(outcome.added)} added, {len(outcome.skipped)} skipped."])))
    if outcome.failures:
        print(plain("\n".join(f"Not imported: {each}" for each in outcome.failures)), file=sys.stderr)
        raise typer.Exit(1)
