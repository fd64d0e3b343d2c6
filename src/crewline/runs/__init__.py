"""What the command line, the board and the MCP server call: start, drive, decide, steer and cancel."""
