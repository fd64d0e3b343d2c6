"""OpenCode, in its older format. One key of the newer format would make it ignore all the older ones."""

from collections.abc import Generator, Iterator
from dataclasses import replace

from pydantic import JsonValue

from crewline.model.settings import McpServer
from crewline.sync import abilities, servers, shared
from crewline.sync.kit import Agent, ExportedCommand, Kit
from crewline.sync.outputs import Loss, Output, Tool, page

_NAMES = {
    "Read": "read list",
    "Grep": "grep",
    "Glob": "glob",
    "Edit": "edit",
    "Write": "edit",
    "Bash": "bash",
    "WebFetch": "webfetch",
    "WebSearch": "websearch",
    "Agent": "task",
    "TodoWrite": "todowrite",
    "AskUserQuestion": "question",
    "Skill": "skill",
}


def export(kit: Kit, name: str, commands: list[ExportedCommand]) -> Iterator[Output]:
    """Also used for Kilo Code. `name` is the tool's name in its folder and its settings file."""
    for agent in kit.agents:
        yield from abilities.unenforced_writes(agent)
        front: dict[str, JsonValue] = {
            "description": agent.description,
            "mode": "all",
            "model": (yield from abilities.model(agent, r"[^/\s]+/\S+")),
            "permission": (yield from _permission(agent)),
        }
        yield page(f".{name}/agents/{agent.name}.md", front, agent.text, f".{name}/agent/*.md")
    for command in commands:
        front = {"description": command.description}
        yield page(f".{name}/commands/{command.name}.md", front, command.text, f".{name}/command/*.md")
    yield from shared.unportable_syntax(kit)
    yield from shared.unscoped_rules(kit)
    files = (f"{name}.jsonc", f"{name}.json")
    usual = f"{name}.json" if name == "opencode" else f"{name}.jsonc"
    settings = next((file for file in files if (kit.root / file).exists()), usual)
    yield from servers.in_json(kit, settings, "{env:NAME}", _server, key="mcp")


def _permission(agent: Agent) -> Generator[Loss, None, JsonValue]:
    """OpenCode's permissions. It allows any tool that isn't listed, and the last rule that matches wins."""
    if agent.tools is None:
        return None
    shell = [limit for name, limit in map(abilities.name_and_limit, agent.tools) if name == "Bash"]
    rest = [tool for tool in agent.tools if abilities.name_and_limit(tool)[0] != "Bash"]
    names = yield from abilities.translate(replace(agent, tools=rest), _NAMES, "{server}_{tool}")
    rules: dict[str, JsonValue] = {"*": "deny", **dict.fromkeys(names or [], "allow")}
    if "read" in rules:  # A bare "allow" would lift OpenCode's own guard on .env files.
        rules["read"] = {"*": "allow", "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow"}
    if "" in shell:
        rules["bash"] = "allow"
    elif shell:
        starts = (each.strip().replace(":*", " *") for limit in shell for each in limit.split(","))
        rules["bash"] = {"*": "deny", **dict.fromkeys(starts, "allow")}
    return rules


def _server(server: McpServer) -> JsonValue:
    if not server.run:
        return {"type": "remote", "url": server.url}
    return {"type": "local", "command": [*server.run], "environment": {**server.env}}


TOOL = Tool(
    lambda kit: export(kit, "opencode", shared.commands_unless_codex(kit)),
    signs=(".opencode", "opencode.json", "opencode.jsonc"),
    places=(".opencode/agents/*.md", ".opencode/commands/*.md"),
    program="opencode",
    reads=("codex",),
)
