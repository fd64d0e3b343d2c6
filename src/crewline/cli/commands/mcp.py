def mcp() -> None:
    """Let a coding tool start and steer runs, over MCP.

    The server uses standard input and output, and needs the extra crewline[mcp]. Its caller is a model, so it
    offers no way to approve, to waive or to pass --yes.

    \b
    Example:
      claude mcp add crewline -- crewline mcp
    """
    from crewline.cli.requirements import refuse_inside_a_run, require_extra

    refuse_inside_a_run("mcp")
    require_extra("mcp", "mcp", "mcp")
    from crewline.mcp.server import serve

    serve()
