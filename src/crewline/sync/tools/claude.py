"""Claude Code."""

from collections.abc import Iterator

from crewline.sync import abilities, servers, shared
from crewline.sync.kit import Kit
from crewline.sync.outputs import Output, Tool, page

_MODELS = r"(sonnet|opus|haiku|fable).*|.*claude.*"


def _export(kit: Kit) -> Iterator[Output]:
    for agent in kit.agents:
        yield from abilities.unenforced_writes(agent)
        model = yield from abilities.model(agent, _MODELS)
        tools = ", ".join(agent.tools or [])
        front = {"name": agent.name, "description": agent.description, "tools": tools, "model": model}
        yield page(f".claude/agents/{agent.name}.md", front, agent.text, ".claude/agents/**/*.md")
    for command in kit.commands:
        front = {"description": command.description, "argument-hint": command.hint}
        yield page(f".claude/commands/{command.name}.md", front, command.text, ".claude/skills/*/SKILL.md")
    for rule in kit.rules:
        if rule.paths:
            yield page(f".claude/rules/{rule.name}.md", {"paths": [*rule.paths]}, rule.text)
    yield shared.agents_md(kit)
    yield from shared.include_agents_md(kit, "CLAUDE.md", "@AGENTS.md")
    yield from servers.in_json(kit, ".mcp.json", "${NAME}", servers.typed("http"))


TOOL = Tool(
    _export,
    signs=(".claude", "CLAUDE.md"),
    places=(".claude/agents/*.md", ".claude/commands/*.md", ".claude/rules/*.md"),
    program="claude",
)
