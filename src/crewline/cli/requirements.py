"""What `serve`, `mcp` and `worker` check before they start."""

from importlib.util import find_spec

from crewline.model.errors import BadInput, missing_extra
from crewline.runs.nesting import is_inside_a_run


def refuse_inside_a_run(command: str) -> None:
    if is_inside_a_run():
        raise BadInput(f"an agent inside a run can't use `crewline {command}`.")


def require_extra(command: str, extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise BadInput(missing_extra(f"`crewline {command}`", extra))
