"""Cursor."""

from collections.abc import Iterator

from pydantic import JsonValue

from crewline.model.settings import McpServer
from crewline.sync import abilities, servers, shared
from crewline.sync.kit import Kit
from crewline.sync.marks import NOTICE
from crewline.sync.outputs import GeneratedFile, Loss, Output, Tool, page


def _export(kit: Kit) -> Iterator[Output]:
    uses_claude_agents = "claude" in kit.tools
    for agent in kit.agents:
        yield from abilities.unenforced_writes(agent)
        if agent.tools is not None:
            how = (
                "it reads .claude/agents, but ignores `tools`"
                if uses_claude_agents
                else "it can make a role read-only, but can't limit its tools"
            )
            yield Loss(f"lost restriction: {how}", agent.name)
        if not uses_claude_agents:
            yield from abilities.model(agent, None)
            readonly = agent.only_reads or None
            front = {"name": agent.name, "description": agent.description, "readonly": readonly}
            yield page(f".cursor/agents/{agent.name}.md", front, agent.text, ".cursor/agents/*.md")
    for command in shared.commands_unless_codex(kit):
        text = shared.command_text(command, None)
        yield page(f".cursor/commands/{command.name}.md", {"description": command.description}, text)
    yield from shared.unportable_syntax(kit)
    yield shared.agents_md(kit)
    for rule in kit.rules:
        if rule.paths:
            # This is not YAML. Cursor takes the line literally, so quotes would become part of a glob.
            head = f"globs: {' '.join(','.join(rule.paths).split())}\nalwaysApply: false"
            yield GeneratedFile(
                f".cursor/rules/{rule.name}.mdc", f"---\n{head}\n---\n<!-- {NOTICE} -->\n\n{rule.text}\n"
            )
    yield from servers.in_json(kit, ".cursor/mcp.json", "${env:NAME}", _server)


def _server(server: McpServer) -> JsonValue:
    return servers.program(server) if server.run else {"url": server.url}


TOOL = Tool(
    _export,
    signs=(".cursor", ".cursorrules"),
    places=(".cursor/agents/*.md", ".cursor/commands/*.md", ".cursor/rules/*.mdc"),
    program="cursor-agent",
    reads=("claude", "codex"),
)
