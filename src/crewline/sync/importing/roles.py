"""Turns other tools' agents and modes into roles."""

import re
from collections.abc import Iterator, Sequence

from crewline.crew.abilities import Abilities, read_abilities
from crewline.crew.pages import text_of
from crewline.crew.roles import model_of, servers_of
from crewline.model.settings import Effort
from crewline.model.syntax.yamltext import Node
from crewline.sync.importing.items import Definition, Found, Kind, Skipped, file_name
from crewline.sync.importing.keys import Keys
from crewline.sync.importing.patterns import as_globs
from crewline.sync.importing.servers import read_servers

_GROUPS = {
    "read": ("Read", "Glob", "Grep"),
    "edit": ("Edit", "Write"),
    "command": ("Bash",),
    "browser": ("WebFetch",),
}
"""The tools in each of a mode's groups."""


def from_agent(name: str, head: Keys, body: str, origin: str) -> Iterator[Found]:
    """The role in an agent's definition, and the MCP servers that it defines in place."""
    if head.flag("disable") or head.flag("disabled"):
        yield Skipped(origin, f"{name} is turned off")
        return
    abilities = _abilities(head)
    role = _role(name, head.text("description"), body, abilities, origin)
    # A tool such as `mcp__db` or `mcp__db__*` grants a whole server.
    whole_servers = [
        tool.removeprefix("mcp__")
        for tool in abilities.tools or []
        if re.fullmatch(r"mcp__(?:(?!__).)+(__\*)?", tool)
    ]
    servers = [*servers_of(head.node), *(each.removesuffix("__*") for each in whole_servers)]
    role.head |= {"model": model_of(head.node), "mcp_servers": list(dict.fromkeys(servers)) or None}
    if len(head.texts("model")) > 1:
        role.lost.append("each `model` but the first")
    for key in ("effort", "model_reasoning_effort", "reasoningEffort"):
        if "effort" not in role.head and head.take_if(key, *Effort):
            role.head["effort"] = text_of(head.node, key).lower()
    if (minutes := text_of(head.node, "timeout_mins")).isdecimal() and int(minutes[:6]):
        role.head["timeout_s"] = str(int(head.text("timeout_mins")[:6]) * 60)
    head.take_if("name", role.name)
    head.take_if("mode", "all", "subagent")  # every role can be used in these ways
    head.take("mcp_servers")
    role.lost += head.left()
    yield role
    if inline := head.node.get("mcp_servers"):
        for table in inline.items or [inline]:
            yield from read_servers(table.entries, origin)


def _abilities(head: Keys) -> Abilities:
    """Reads the abilities, and takes the keys whose meaning they keep."""
    abilities = read_abilities(head.node)
    for key in ("tools", "permission", "permissions"):
        rules = head.inside(key)
        rules.take(*filter(_is_tool, rules.node.entries))
        if "Bash" not in (abilities.tools or ["Bash"]):  # `tools` can allow some commands, but not ban others
            shell = (rules.node.get("bash") or rules.node.get("shell") or Node("", None, 1)).entries
            if any(effect.value != "deny" for effect in shell.values()):
                banned = [each for each, effect in shell.items() if effect.value == "deny" and each != "*"]
                abilities.lost += [f"the ban on {each}" for each in banned]
        if not rules.node.entries:
            head.texts(key)
    for key in ("permission", "permissions"):
        actions = dict.fromkeys(text_of(rule, "action") for rule in head.items(key))
        abilities.lost += [f"`{key}.{action}`" for action in actions if not _is_tool(action)]
    if abilities.tools is not None:  # otherwise nothing was banned
        head.words("disallowedTools")
    head.flag("readonly")
    if abilities.writes == []:
        head.take_if("sandbox_mode", "read-only")
        head.take_if("permissionMode", "plan")
    return abilities


def _is_tool(name: str) -> bool:
    """Whether a permission with this name affects a role. It is found out by denying the name."""
    banned = Node({"tools": Node({name: Node("false", None, 1)}, None, 1)}, None, 1)
    return read_abilities(banned).tools is not None


def from_mode(mode: Keys, rules: Sequence[str], origin: str) -> Found:
    """The role in a mode of Roo Code's format. `rules` are the texts of the mode's rule files."""
    name = mode.text("slug")
    if not name:
        return Skipped(origin, "one of its modes has no `slug`")
    abilities = Abilities()
    tools: list[str] = []
    for group in mode.items("groups"):
        word = group.at(0).value if isinstance(group.at(0).value, str) else "?"
        tools += _GROUPS.get(str(word), ())
        options = Keys(group.at(1), f"groups.{word}.")
        if word == "mcp":
            abilities.lost.append("the use of every MCP server (list the role's servers under `mcp_servers`)")
        elif word not in _GROUPS:
            abilities.lost.append(f"`groups.{word}`")
        if word == "edit" and (pattern := options.text("fileRegex")):
            abilities.writes = as_globs(pattern) or []
            if not abilities.writes:
                abilities.lost.append(
                    f"permission to edit {pattern} (the role writes nothing until you set `writes`)"
                )
        abilities.lost += options.left()
    abilities.tools = list(dict.fromkeys(tools))
    abilities.infer_read_only()
    parts = (mode.text("roleDefinition"), mode.text("customInstructions"), *rules)
    about = dict.fromkeys(filter(None, (mode.text("description"), mode.text("whenToUse"))))
    description = "\n".join(about) or mode.text("name")
    mode.take_if("name", name)
    mode.take_if("source", "project")
    abilities.lost += mode.left()
    return _role(name, description, "\n\n".join(filter(None, parts)), abilities, origin)


def _role(name: str, description: str, body: str, abilities: Abilities, origin: str) -> Definition:
    name = file_name(name)
    unknown = [f"the tools {', '.join(abilities.unknown)}"] if abilities.unknown else []
    head = {"name": name, "description": description, "tools": abilities.tools, "writes": abilities.writes}
    return Definition(Kind.ROLE, name, origin, body.strip(), head, unknown + abilities.lost)
