"""Roo Code."""

from collections.abc import Iterator

from pydantic import JsonValue

from crewline.sync import abilities, servers, shared
from crewline.sync.kit import ExportedCommand, Kit
from crewline.sync.marks import WORDS
from crewline.sync.modes import Modes
from crewline.sync.outputs import Entries, Output, Tool, page

_GROUPS = {
    **dict.fromkeys(("Read", "Grep", "Glob"), "read"),
    **dict.fromkeys(("Edit", "Write"), "edit"),
    "Bash": "command",
    **dict.fromkeys(("Agent", "TodoWrite", "AskUserQuestion"), ""),  # Every mode has these.
}
_ALL = ["read", "edit", "command", "mcp"]


def export(kit: Kit, name: str, commands: list[ExportedCommand]) -> Iterator[Output]:
    """Also used for SourceCraft. `name` is the tool's name in its folder and its file of modes."""
    modes: dict[str, JsonValue] = {}
    for agent in kit.agents:
        yield from abilities.unenforced_writes(agent)
        yield from abilities.model(agent, None)
        groups = yield from abilities.translate(agent, _GROUPS, "mcp")
        modes[agent.name] = {
            "slug": agent.name,
            "name": agent.name,
            "description": agent.description,
            "whenToUse": agent.description,
            "groups": [*(_ALL if groups is None else groups)],
            "roleDefinition": f"<!-- {WORDS} -->\n\n{agent.text}",
        }
    yield Entries(f".{name}modes", Modes(), modes)
    for command in commands:
        front = {"description": command.description, "argument-hint": command.hint}
        yield page(f".{name}/commands/{command.name}.md", front, shared.command_text(command, None))
    yield from shared.unportable_syntax(kit)
    yield from servers.in_json(kit, f".{name}/mcp.json", "${env:NAME}", servers.typed("streamable-http"))


def _export(kit: Kit) -> Iterator[Output]:
    yield from export(kit, "roo", shared.commands_unless_codex(kit))
    yield from shared.unscoped_rules(kit)


TOOL = Tool(
    _export, signs=(".roo", ".roomodes", ".roorules"), places=(".roo/commands/*.md",), reads=("codex",)
)
