from typing import Annotated

import typer


def serve(
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="By default, a free one.", show_default=False)
    ] = 0,
) -> None:
    """Open the board: what waits, and how runs are going."""
    from importlib.util import find_spec

    from crewline.model.errors import BadInput
    from crewline.runs.nesting import is_inside_a_run
    from crewline.runs.project import Project

    if is_inside_a_run():
        raise BadInput("an agent inside a run can't use `crewline serve`.")
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise BadInput("`crewline serve` needs the extra crewline[web]. Install it: pip install '.[web]'")
    from crewline.web import server

    server.serve(Project.at(), port, lambda address: print(address, flush=True))
