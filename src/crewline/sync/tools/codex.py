"""Codex."""

from collections.abc import Iterator

from pydantic import JsonValue

from crewline.sync import abilities, servers, shared
from crewline.sync.kit import Kit
from crewline.sync.outputs import Entries, Loss, Output, Tool, toml
from crewline.sync.toml_tables import TomlTables

_MAX_AGENTS_MD_BYTES = 32 * 1024


def _export(kit: Kit) -> Iterator[Output]:
    for agent in kit.agents:
        yield from abilities.unenforced_writes(agent)
        if agent.tools is not None:
            yield Loss(
                "lost restriction: it can't limit a role's tools, and may ignore read-only", agent.name
            )
        values = {
            "name": agent.name,
            "description": agent.description,
            "model": (yield from abilities.model(agent, r"(gpt|codex|o\d).*")),
            "sandbox_mode": "read-only" if agent.only_reads else None,
            "developer_instructions": agent.text,
        }
        yield toml(f".codex/agents/{agent.name}.toml", values, ".codex/agents/**/*.toml")
    yield from shared.skills(kit)
    yield from shared.unportable_syntax(kit)
    yield from shared.unscoped_rules(kit)
    if len(shared.agents_md(kit).text.encode()) > _MAX_AGENTS_MD_BYTES:
        yield Loss("it reads only the first 32 KiB of AGENTS.md, and the rules are longer. Shorten them")
    if (kit.root / "AGENTS.override.md").exists():
        yield Loss("it reads AGENTS.override.md instead of AGENTS.md, so it misses the rules")
    yield from _servers(kit)


def _servers(kit: Kit) -> Iterator[Output]:
    """Codex does not expand variables, but passes on those that `env_vars` names."""
    tables: dict[str, JsonValue] = {}
    for name, server in (yield from servers.without_secrets(kit, "${NAME}")).items():
        passed = [key for key, value in server.env.items() if value == f"${{{key}}}"]
        rest = server.model_copy(update={"env": {k: v for k, v in server.env.items() if k not in passed}})
        if servers.VARIABLE.search(rest.model_dump_json()):
            yield Loss("it does not expand ${VARIABLE} in an MCP server's settings", name)
        table: dict[str, JsonValue] = servers.program(rest) if rest.run else {"url": rest.url}
        tables[name] = {**table, "env_vars": [*passed]} if passed and rest.run else table
    yield Entries(".codex/config.toml", TomlTables("mcp_servers"), tables)


TOOL = Tool(
    _export,
    signs=(".codex",),
    places=(".codex/agents/*.toml", f"{shared.SKILLS}/*/SKILL.md"),
    program="codex",
)
