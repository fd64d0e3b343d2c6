from pathlib import Path
from typing import Annotated

import typer

from crewline.cli.options import EditsTests, Json


def prove(
    ref: Annotated[
        str, typer.Argument(metavar="[REF]", help="The branch or commit to prove. By default, HEAD.")
    ] = "HEAD",
    base: Annotated[
        str | None,
        typer.Option(
            metavar="REF",
            help="The branch that REF would be merged into. By default, HEAD if REF is another branch, "
            "else the default branch, else the commit's parent.",
            show_default=False,
        ),
    ] = None,
    edits_tests: EditsTests = None,
    task: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The task file that REF implements. Its criteria, `tier`, `verify` and `edits_tests` then "
            "apply.",
            show_default=False,
        ),
    ] = None,
    shows: Annotated[
        list[str] | None,
        typer.Option(
            metavar="N=TEST",
            help="Name a test for the task's criterion number N. Repeatable.",
            show_default=False,
        ),
    ] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a summary for a pull request.")] = False,
    as_json: Json = False,
) -> None:
    """Check any branch with the proof, without an agent.

    This proves the tree that merging REF into the base would give. It exits with 1 if the proof objects. Weak
    tests and other doubts are only warnings; to require strong tests, check that `evidence` is `proven` in
    the JSON.

    Settings come from your checkout. If they name no gates, the test gates are detected from the base.

    The JSON has `schema_version`, `passed`, `evidence` (null if blocked), `base`, `tree`, `facts`,
    `warnings`, `not_tested`, `criteria` and `findings`. A finding has `check`, `text`, `waivable` and
    `about`.

    \b
    Examples:
      crewline prove my-branch --base main
      crewline prove --task tasks/csv.md --shows 1=tests/test_csv.py::test_commas
    """
    from crewline.cli import output
    from crewline.model.errors import BadInput
    from crewline.reports.proof import proof_document, proof_lines, proof_markdown
    from crewline.runs.claims import Claims
    from crewline.runs.project import Project
    from crewline.runs.prove import prove_branch

    if markdown and as_json:
        raise BadInput("give --markdown or --json, not both.")
    claimed = Claims.read(task, shows or [], edits_tests or [])
    proof, criteria = prove_branch(Project.at(), ref, base, claimed)
    if as_json:
        output.print_json(proof_document(proof, criteria))
    elif markdown:
        print(proof_markdown(ref, proof, criteria))
    else:
        print("\n".join(proof_lines(ref, proof, criteria)))
    raise typer.Exit(1 if proof.objections else 0)
