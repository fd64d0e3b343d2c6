"""Cursor."""

from collections.abc import Iterator

from pydantic import JsonValue

from crewline.model.settings import McpServer
from crewline.sync import abilities, servers, shared
from crewline.sync.kit import Kit
from crewline.sync.marks import NOTICE
from crewline.sync.outputs import File, Loss, Output, Tool, page


def _export(kit: Kit) -> Iterator[Output]:
    borrows = "claude" in kit.tools
    for agent in kit.agents:
        yield from abilities.unenforced_writes(agent)
        if agent.tools is not None:
            how = "it reads .claude/agents, but not `tools`" if borrows else "it knows only `readonly`"
            yield Loss(f"lost restriction: {how}", agent.name)
        if not borrows:
            yield from abilities.model(agent, None)
            readonly = agent.only_reads or None
            front = {"name": agent.name, "description": agent.description, "readonly": readonly}
            yield page(f".cursor/agents/{agent.name}.md", front, agent.text, ".cursor/agents/*.md")
    for command in shared.own_commands(kit):
        text = shared.command_text(command, None)
        yield page(f".cursor/commands/{command.name}.md", {"description": command.description}, text)
    yield from shared.live_tokens(kit)
    yield shared.agents_md(kit)
    for rule in kit.rules:
        if rule.paths:
            # Not YAML: it takes the line as it stands, and quotes would be part of a glob.
            head = f"globs: {' '.join(','.join(rule.paths).split())}\nalwaysApply: false"
            yield File(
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
