from typing import Annotated

import typer

_MOST_PATHS = 20


def sync(
    to: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TOOL,...",
            help="Any of claude, codex, opencode, gemini, cursor, copilot, kilo, roo and sourcecraft, "
            "or agents for AGENTS.md alone. By default, the tools that the project uses.",
        ),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing. Exit with 1 if a file is out of date.")
    ] = False,
) -> None:
    """Write the crew in each coding tool's own format.

    This exports the built-in and the project's roles, commands, rules and MCP servers, so that you can use
    them by hand in those tools. Your personal folder is left out. Text that you wrote or edited is never
    overwritten. Commit the files that it writes.

    \b
    Examples:
      crewline sync --to claude,cursor
      crewline sync --check
    """
    from collections import Counter, defaultdict

    from crewline.model.text import plain
    from crewline.runs.project import Project
    from crewline.setup.sync import synchronise

    named = [name for each in to or [] for name in each.lower().replace(",", " ").split()]
    done = synchronise(Project.at().repo, named, check)
    written = done.written
    if len(written) > _MOST_PATHS and not check:
        folders = Counter("/".join(path.split("/")[:2]) + "/" * (path.count("/") > 1) for path in written)
        written = [path if count == 1 else f"{path} ({count} files)" for path, count in folders.items()]
    lines = [f"{'out of date' if check else 'wrote'}: {path}" for path in written]
    lines += [f"{'stale' if check else 'removed'}: {path}" for path in done.removed]
    lines += dict.fromkeys(f"kept: {each.path}: {each.why}." for each in done.kept)
    for what, by_tool in () if check else done.losses.items():
        alike = defaultdict(list)
        for tool, names in by_tool.items():
            alike[", ".join(dict.fromkeys(names))].append(tool)
        for which, tools in alike.items():
            lines.append(f"{', '.join(tools)}: {what}{which and f' ({which})'}.")
    listed = ", ".join(done.tools)
    if check and done.drift:
        lines.append(f"The files for {listed} don't match .ai/. Run: crewline sync")
    elif done.written or done.removed:
        lines.append(f"Synced to {listed}. Commit the changes.")
    else:
        lines.append(f"Nothing to change for {listed}.")
    print(plain("\n".join(lines)))
    raise typer.Exit(1 if check and done.drift else 0)
