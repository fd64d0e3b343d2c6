from pathlib import Path
from typing import Annotated

import typer

from crewline.cli.options import EditsTests, Json


def prove(
    ref: Annotated[str, typer.Argument(metavar="[REF]", help="The branch or commit to prove.")] = "HEAD",
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="What it would be merged into.", show_default=False)
    ] = None,
    edits_tests: EditsTests = None,
    task: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The task that it builds, for its criteria.", show_default=False),
    ] = None,
    shows: Annotated[
        list[str] | None,
        typer.Option(
            metavar="N=TEST", help="A test that shows the task's criterion N. Repeatable.", show_default=False
        ),
    ] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a summary for a pull request.")] = False,
    as_json: Json = False,
) -> None:
    """Put any branch through the proof, with no agent."""
    from crewline.cli import output
    from crewline.model.errors import BadInput
    from crewline.reports.proof import proof_document, proof_lines, proof_markdown
    from crewline.runs.claimed import Claimed
    from crewline.runs.project import Project
    from crewline.runs.prove import prove_branch

    if markdown and as_json:
        raise BadInput("give --markdown or --json, not both.")
    claimed = Claimed.read(task, shows or [], edits_tests or [])
    proof, criteria = prove_branch(Project.at(), ref, base, claimed)
    if as_json:
        output.print_json(proof_document(proof, criteria))
    elif markdown:
        print(proof_markdown(ref, proof, criteria))
    else:
        print("\n".join(proof_lines(ref, proof, criteria)))
    raise typer.Exit(1 if proof.objections else 0)
