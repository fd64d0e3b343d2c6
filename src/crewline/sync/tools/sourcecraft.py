"""SourceCraft Code Assistant. It has Roo Code's format, but isn't known to read AGENTS.md."""

from collections.abc import Iterator

from crewline.sync import shared
from crewline.sync.kit import Kit, render_prompt
from crewline.sync.outputs import Output, Tool, page
from crewline.sync.tools import roo


def _export(kit: Kit) -> Iterator[Output]:
    yield from roo.export(kit, "codeassistant", kit.commands)
    yield page(".codeassistant/rules/crewline.md", {}, render_prompt("rules", rules=kit.rules))
    yield from shared.unenforced_paths(kit)


TOOL = Tool(
    _export,
    signs=(".codeassistant", ".codeassistantmodes", ".codeassistantrules"),
    places=(".codeassistant/commands/*.md", ".codeassistant/rules/*.md"),
)
