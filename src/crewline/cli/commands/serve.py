from typing import Annotated

import typer


def serve(
    port: Annotated[
        int,
        typer.Option(
            metavar="N",
            min=0,
            max=65535,
            help="The port to listen on. By default, a free one.",
            show_default=False,
        ),
    ] = 0,
) -> None:
    """Serve the board, to watch and decide in a browser.

    This prints the board's address, which contains an access token. It needs the extra crewline[web].

    \b
    Example:
      crewline serve --port 8080
    """
    from crewline.cli.requirements import refuse_inside_a_run, require_extra
    from crewline.runs.project import Project

    refuse_inside_a_run("serve")
    require_extra("serve", "web", "starlette", "uvicorn")
    from crewline.web import server

    server.serve(Project.at(), port, lambda address: print(address, flush=True))
