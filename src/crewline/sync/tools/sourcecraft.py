"""SourceCraft Code Assistant. It has Roo Code's format, but isn't known to read AGENTS.md."""

from collections.abc import Iterator

from crewline.sync.kit import Kit, worded
from crewline.sync.outputs import Loss, Output, Tool, page
from crewline.sync.tools import roo


def _export(kit: Kit) -> Iterator[Output]:
    yield from roo.export(kit, "codeassistant", kit.commands)
    yield page(".codeassistant/rules/crewline.md", {}, worded("rules", rules=kit.rules))
    for rule in kit.rules:
        if rule.paths:
            yield Loss("a rule's `paths` are given in words, and it is always loaded", rule.name)


TOOL = Tool(
    _export,
    signs=(".codeassistant", ".codeassistantmodes", ".codeassistantrules"),
    places=(".codeassistant/commands/*.md", ".codeassistant/rules/*.md"),
)
