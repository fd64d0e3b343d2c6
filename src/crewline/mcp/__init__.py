"""The MCP server, through which other coding tools start and steer runs."""
