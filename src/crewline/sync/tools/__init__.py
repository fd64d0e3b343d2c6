"""An exporter for each coding tool, and the table that names them.

The tests load the files in the real Claude Code, Codex and OpenCode. The other tools' files follow their
published formats, and were not tried in those tools.
"""
