from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from crewline.runs.clean_merged import Swept


def clean(
    merged: Annotated[
        bool,
        typer.Option("--merged", help="Also delete the branches and refs of runs that are merged or empty."),
    ] = False,
) -> None:
    """Remove idle workspaces, and optionally merged branches.

    Work that never landed is saved under a git ref, which is printed.

    With --merged, an ended run's branch is deleted if it is empty, or if it was merged, squashed or rebased
    into the branch that it started from. Its last commit is printed, so `git branch NAME COMMIT` restores it
    until git collects that commit. A branch is kept if it is checked out, has unmerged commits, was renamed,
    or is the base of an unfinished run. Nothing is deleted on a remote.

    \b
    Example:
      crewline clean --merged
    """
    from crewline.model.text import plain
    from crewline.runs.clean import clean as clean_up
    from crewline.runs.project import Project

    project = Project.at()
    cleaned = clean_up(project)
    print(f"Workspaces removed: {cleaned.workspaces}.")
    if merged:
        from crewline.runs.clean_merged import clean_merged

        print(plain("\n".join(_lines(clean_merged(project)))))
    if cleaned.saved:
        print("Work that never landed is saved. See it with `git show REF`:")
    for whose, ref in cleaned.saved:
        print(f"  {ref}  ({plain(whose)})")


def _lines(swept: "Swept") -> list[str]:
    lines = ["Deleted:" if swept.deleted else "No branch or ref was deleted."]
    for each in swept.deleted:
        branch = f"{each.branch} (was {each.tip[:8]})" if each.branch else ""
        refs = f"{each.refs} ref{'s' * (each.refs > 1)}" if each.refs else ""
        lines.append(f"  {' and '.join(filter(None, [branch, refs]))}: run {each.run} is {each.why}")
    if swept.kept:
        lines += ["Kept:", *(f"  {branch}: {why}" for branch, why in swept.kept)]
    return lines
