"""The tools, by the names that `--to` takes."""

from crewline.sync.outputs import Tool
from crewline.sync.tools import (
    agents,
    claude,
    codex,
    copilot,
    cursor,
    gemini,
    kilo,
    opencode,
    roo,
    sourcecraft,
)

TOOLS: dict[str, Tool] = {
    "claude": claude.TOOL,
    "codex": codex.TOOL,
    "opencode": opencode.TOOL,
    "gemini": gemini.TOOL,
    "cursor": cursor.TOOL,
    "copilot": copilot.TOOL,
    "kilo": kilo.TOOL,
    "roo": roo.TOOL,
    "sourcecraft": sourcecraft.TOOL,
    "agents": agents.TOOL,
}
