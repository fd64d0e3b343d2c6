from typing import Annotated

import typer

from crewline.cli.options import EditsTests, Json


def prove(
    ref: Annotated[str, typer.Argument(metavar="[REF]", help="The branch or commit to prove.")] = "HEAD",
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="What it would be merged into.", show_default=False)
    ] = None,
    edits_tests: EditsTests = None,
    as_json: Json = False,
) -> None:
    """Put any branch through the proof, with no agent."""
    from crewline.cli import output
    from crewline.reports.proof import proof_document, proof_lines
    from crewline.runs.project import Project
    from crewline.runs.prove import prove_branch

    proof = prove_branch(Project.at(), ref, base, edits_tests or ())
    if as_json:
        output.print_json(proof_document(proof))
    else:
        print("\n".join(proof_lines(ref, proof)))
    raise typer.Exit(1 if proof.objections else 0)
