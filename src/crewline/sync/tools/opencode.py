"""OpenCode, in its first format: one key of the second would make it ignore all of these."""

from collections.abc import Generator, Iterator
from dataclasses import replace

from pydantic import JsonValue

from crewline.model.settings import McpServer
from crewline.sync import abilities, servers, shared
from crewline.sync.kit import Agent, Command, Kit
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


def export(kit: Kit, name: str, commands: list[Command]) -> Iterator[Output]:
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
    yield from shared.live_tokens(kit)
    yield from shared.unscoped_rules(kit)
    files = (f"{name}.jsonc", f"{name}.json")
    usual = files[name == "opencode"]
    settings = next((file for file in files if (kit.root / file).exists()), usual)
    yield from servers.in_json(kit, settings, "{env:NAME}", _server, key="mcp")


def _permission(agent: Agent) -> Generator[Loss, None, JsonValue]:
    """A tool that isn't listed is not denied, and the last rule that matches wins."""
    if agent.tools is None:
        return None
    shell = [narrowed for name, narrowed in map(abilities.parts, agent.tools) if name == "Bash"]
    rest = [tool for tool in agent.tools if abilities.parts(tool)[0] != "Bash"]
    names = yield from abilities.translate(replace(agent, tools=rest), _NAMES, "{server}_{tool}")
    rules: dict[str, JsonValue] = {"*": "deny", **dict.fromkeys(names or [], "allow")}
    if "read" in rules:  # A bare "allow" would lift its own guard on these files.
        rules["read"] = {"*": "allow", "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow"}
    if "" in shell:
        rules["bash"] = "allow"
    elif shell:
        starts = (each.strip().replace(":*", " *") for narrowed in shell for each in narrowed.split(","))
        rules["bash"] = {"*": "deny", **dict.fromkeys(starts, "allow")}
    return rules


def _server(server: McpServer) -> JsonValue:
    if not server.run:
        return {"type": "remote", "url": server.url}
    return {"type": "local", "command": [*server.run], "environment": {**server.env}}


TOOL = Tool(
    lambda kit: export(kit, "opencode", shared.own_commands(kit)),
    signs=(".opencode", "opencode.json", "opencode.jsonc"),
    places=(".opencode/agents/*.md", ".opencode/commands/*.md"),
    program="opencode",
    reads=("codex",),
)
