"""Kilo Code, which has OpenCode's format."""

from crewline.sync.outputs import Tool
from crewline.sync.tools import opencode

TOOL = Tool(
    lambda kit: opencode.export(kit, "kilo", kit.commands),
    signs=(".kilo", ".kilocode", ".kilocodemodes", "kilo.json", "kilo.jsonc"),
    places=(".kilo/agents/*.md", ".kilo/commands/*.md"),
    program="kilo",
)
