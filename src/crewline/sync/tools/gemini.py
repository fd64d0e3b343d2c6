"""Gemini CLI. It rejects an agent with a key or a tool that it doesn't know."""

from collections.abc import Iterator

from pydantic import JsonValue

from crewline.model.settings import McpServer
from crewline.sync import abilities, servers, shared
from crewline.sync.kit import Kit
from crewline.sync.outputs import Output, Tool, page, toml

_NAMES = {
    "Read": "read_file read_many_files list_directory",
    "Grep": "grep_search",
    "Glob": "glob",
    "Edit": "replace",
    "Write": "write_file",
    "Bash": "run_shell_command",
    "WebFetch": "web_fetch",
    "WebSearch": "google_web_search",
    "TodoWrite": "write_todos",
    "AskUserQuestion": "ask_user",
}


def _export(kit: Kit) -> Iterator[Output]:
    for agent in kit.agents:
        yield from abilities.unenforced_writes(agent)
        tools = yield from abilities.translate(agent, _NAMES, "mcp_{server}_{tool}")
        front: dict[str, JsonValue] = {
            "name": agent.name,
            "description": agent.description,
            "tools": None if tools is None else [*tools],
            "model": (yield from abilities.model(agent, r"gemini.*")),
        }
        yield page(f".gemini/agents/{agent.name}.md", front, agent.text, ".gemini/agents/*.md")
    for command in shared.commands_unless_codex(kit):
        values = {"description": command.description, "prompt": shared.command_text(command, "{{args}}")}
        yield toml(f".gemini/commands/{command.name}.toml", values)
    yield from shared.unportable_syntax(kit)
    yield from shared.unscoped_rules(kit)
    yield from shared.include_agents_md(kit, "GEMINI.md", "@./AGENTS.md")
    yield from servers.in_json(kit, ".gemini/settings.json", "${NAME}", _server)


def _server(server: McpServer) -> JsonValue:
    return servers.program(server) if server.run else {"httpUrl": server.url}


TOOL = Tool(
    _export,
    signs=(".gemini", "GEMINI.md"),
    places=(".gemini/agents/*.md", ".gemini/commands/*.toml"),
    program="gemini",
    reads=("codex",),
)
