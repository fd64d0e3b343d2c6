"""Agents and modes as roles."""

import re
from collections.abc import Collection, Iterator, Sequence

from crewline.crew.abilities import Abilities, read_abilities
from crewline.crew.pages import is_true, text_of, words_of
from crewline.crew.roles import model_of, servers_of
from crewline.model.syntax.yamltext import Node, fold
from crewline.model.text import some
from crewline.sync.importing.items import Definition, Found, Kind, Skipped, file_name
from crewline.sync.importing.patterns import as_globs
from crewline.sync.importing.servers import read_servers

# The other keys are kept, or only label a role.
_BEHAVIOUR = (
    *("hooks", "skills", "memory", "maxTurns", "steps", "temperature", "top_p", "effort", "isolation"),
    *("model_reasoning_effort", "handoffs", "agents", "initialPrompt"),
)
_GROUPS = {"read": ("Read", "Glob", "Grep"), "edit": ("Edit", "Write"), "command": ("Bash",)}
_GROUPS |= {"browser": ("WebFetch",)}


def from_agent(name: str, head: Node, body: str, origin: str) -> Iterator[Found]:
    if is_true(head, "disable") or is_true(head, "disabled"):
        yield Skipped(origin, f"{name} is turned off")
        return
    abilities = read_abilities(head)
    abilities.lost += keys_among(head, _BEHAVIOUR)
    role = _role(name, text_of(head, "description"), body, abilities, origin)
    whole = [tool[5:] for tool in abilities.tools or [] if re.fullmatch(r"mcp__(?:(?!__).)+(__\*)?", tool)]
    servers = [*servers_of(head), *(each.removesuffix("__*") for each in whole)]
    role.head |= {"model": model_of(head), "mcp_servers": list(dict.fromkeys(servers)) or None}
    if (minutes := text_of(head, "timeout_mins")).isdecimal() and int(minutes[:6]):
        role.head["timeout_s"] = str(int(minutes[:6]) * 60)
    yield role
    if inline := head.get("mcp_servers"):
        for table in inline.items or [inline]:
            yield from read_servers(table, origin)


def from_mode(mode: Node, rules: Sequence[str], origin: str) -> Found:
    name = text_of(mode, "slug")
    if not name:
        return Skipped(origin, "a mode has no slug")
    abilities = Abilities()
    tools: list[str] = []
    for group in mode.at("groups").items:
        word = str(group.at(0).value)
        tools += _GROUPS.get(word, ())
        if word == "mcp":
            abilities.lost.append("the use of every MCP server (name some in mcp_servers)")
        if word == "edit" and (pattern := text_of(group.at(1), "fileRegex")):
            abilities.writes = as_globs(pattern) or []
            if not abilities.writes:
                abilities.lost.append(f"leave to edit {pattern} (it writes nothing until you set `writes`)")
    abilities.tools = list(dict.fromkeys(tools))
    abilities.settle()
    parts = (text_of(mode, "roleDefinition"), text_of(mode, "customInstructions"), *rules)
    about = dict.fromkeys(filter(None, (text_of(mode, "description"), text_of(mode, "whenToUse"))))
    description = "\n".join(about) or text_of(mode, "name")
    return _role(name, description, "\n\n".join(filter(None, parts)), abilities, origin)


def keys_among(head: Node, keys: Collection[str]) -> list[str]:
    folded = set(map(fold, keys))
    stated = (key for key, node in head.entries.items() if node.entries or node.items or words_of(node))
    return [f"`{key}`" for key in stated if fold(key) in folded]


def _role(name: str, description: str, body: str, abilities: Abilities, origin: str) -> Definition:
    name = file_name(name)
    unknown = [f"the tools {some(abilities.unknown)}"] if abilities.unknown else []
    head = {"name": name, "description": description, "tools": abilities.tools, "writes": abilities.writes}
    return Definition(Kind.ROLE, name, origin, body.strip(), head, unknown + abilities.lost)
