"""AGENTS.md alone, for any other tool."""

from collections.abc import Iterator

from crewline.sync import shared
from crewline.sync.kit import Kit
from crewline.sync.outputs import Loss, Output, Tool


def _export(kit: Kit) -> Iterator[Output]:
    yield from shared.unscoped_rules(kit)
    yield Loss("AGENTS.md gets only the rules. For roles, commands and MCP servers, name a tool with --to")


TOOL = Tool(_export)
