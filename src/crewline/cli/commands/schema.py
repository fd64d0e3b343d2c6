from typing import Annotated

import typer


def schema(
    name: Annotated[str, typer.Argument(metavar="NAME", help="settings, workflow, role or task.")],
) -> None:
    """Print a JSON Schema for your editor."""
    import json

    from crewline.setup.schemas import schema_of

    print(json.dumps(schema_of(name), indent=2))
