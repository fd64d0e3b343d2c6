from typing import Any

from crewline.cli.options import Json

_HEADINGS = ("success", "time", "cost", "retries", "fallbacks", "duplicates stopped", "waiting", "rewritten")


def stats(as_json: Json = False) -> None:
    """Sum up all runs, by workflow and by role."""
    from crewline.cli import output
    from crewline.reports.stats import stats_document
    from crewline.runs.project import Project

    project, out = Project.at(), output.console()
    runs = project.runs()
    empty: dict[str, Any] = {"workflows": [], "roles": [], "idle_roles": []}
    document = stats_document(project.journal, runs) if runs else empty
    if as_json:
        output.print_json(document)
    elif not runs:
        out.print("There is no run in this repository yet.")
    else:
        output.print_table(out, ("workflow", "runs", *_HEADINGS), map(_cells, document["workflows"]))
        out.print()
        output.print_table(out, ("role", "calls", *_HEADINGS), map(_cells, document["roles"]))
        if idle := document["idle_roles"]:
            out.print(f"\nCost money and never changed an outcome: {', '.join(idle)}")


def _cells(row: dict[str, Any]) -> list[str]:
    from crewline.reports.lines import duration, money

    def share(name: str) -> str:
        return "" if row[name] is None else f"{row[name]:.0%}"

    return [
        *(row["name"], str(row["count"]), share("success_share")),
        *(duration(row["seconds"]), money(row["cost_usd"])),
        *(str(row[name]) for name in ("retries", "fallbacks", "duplicates_stopped")),
        *(duration(row["waiting_seconds"]), share("rewritten_share")),
    ]
