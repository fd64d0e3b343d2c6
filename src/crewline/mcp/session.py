"""What the server's tools share."""

import contextlib
from collections.abc import Iterator

from mcp.server.mcpserver.exceptions import ToolError

from crewline.model.errors import CrewlineError
from crewline.runs.project import Project


@contextlib.contextmanager
def this_project() -> Iterator[Project]:
    """The project in the current folder. A crewline error in the block becomes the tool's error message."""
    try:
        yield Project.at()
    except (CrewlineError, OSError) as error:
        raise ToolError(str(error)) from None
