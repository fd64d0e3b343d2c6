from typing import Annotated

import typer

_MOST_PATHS = 20


def sync(
    to: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TOOL,...",
            help="claude, codex, opencode, gemini, cursor, copilot, kilo, roo, sourcecraft, "
            "or agents for AGENTS.md alone. By default, those that the project uses.",
        ),
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and exit 1 on drift.")] = False,
) -> None:
    """Write the roles, commands, rules and MCP servers of .ai/ as each coding tool's own files."""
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
        lines.append(f"Not in step with .ai/ for {listed}. Run: crewline sync")
    elif done.written or done.removed:
        lines.append(f"Synced to {listed}. Commit the changes.")
    else:
        lines.append(f"Nothing to change for {listed}.")
    print(plain("\n".join(lines)))
    raise typer.Exit(1 if check and done.drift else 0)
