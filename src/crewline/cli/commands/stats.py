from typing import Any

from crewline.cli.options import Json

_HEADINGS = ("success", "time", "cost", "retries", "fallbacks", "duplicates stopped", "waiting", "rewritten")


def stats(as_json: Json = False) -> None:
    """Summarise all runs, by workflow and by role.

    This also names the roles that cost money and never changed an outcome, such as a reviewer that never
    objected. A few runs are weak evidence against a reviewer.

    \b
    Columns:
      success             Ended runs that are done; a role's valid results
      time                Time spent running, without waits for you
      cost                As the backends reported it
      retries             Calls made after a failed call or an objection
      fallbacks           Uses of a fallback, an old result or a skip
      duplicates stopped  Effects and calls not repeated after a crash
      waiting             Time spent waiting for a decision
      rewritten           Approvals that you edited or sent back

    \b
    Example:
      crewline stats
    """
    from crewline.cli import output
    from crewline.cli.tables import print_table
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
        print_table(out, ("workflow", "runs", *_HEADINGS), map(_cells, document["workflows"]))
        out.print()
        print_table(out, ("role", "calls", *_HEADINGS), map(_cells, document["roles"]))
        if idle := document["idle_roles"]:
            out.print(f"\nRoles that cost money and never changed an outcome: {', '.join(idle)}")


def _cells(row: dict[str, Any]) -> list[str]:
    from crewline.reports.wording import duration, money

    def share(name: str) -> str:
        return "" if row[name] is None else f"{row[name]:.0%}"

    return [
        *(row["name"], str(row["count"]), share("success_share")),
        *(duration(row["seconds"]), money(row["cost_usd"])),
        *(str(row[name]) for name in ("retries", "fallbacks", "duplicates_stopped")),
        *(duration(row["waiting_seconds"]), share("rewritten_share")),
    ]
