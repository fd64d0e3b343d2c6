def mcp() -> None:
    """Serve runs to a coding tool, over MCP on stdio."""
    from importlib.util import find_spec

    from crewline.model.errors import BadInput
    from crewline.runs.nesting import is_inside_a_run

    if is_inside_a_run():
        raise BadInput("an agent inside a run can't use `crewline mcp`.")
    if not find_spec("mcp"):
        raise BadInput("`crewline mcp` needs the extra crewline[mcp]. Install it: pip install '.[mcp]'")
    from crewline.mcp.server import serve

    serve()
