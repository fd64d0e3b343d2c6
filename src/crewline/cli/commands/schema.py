from typing import Annotated

import typer


def schema(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The format: settings, workflow, role or task.")
    ],
) -> None:
    """Print the JSON Schema of a file format, for your editor.

    Save the schema, and start a YAML file with a line such as `# yaml-language-server:
    $schema=../workflow.schema.json`. A schema knows each key only by its usual spelling, and does not check
    names or templates.

    \b
    Example:
      crewline schema workflow > .ai/workflow.schema.json
    """
    import json

    from crewline.setup.schemas import schema_of

    print(json.dumps(schema_of(name), indent=2))
