"""The crew as any tool is given it: whole texts, under names that every tool accepts."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from crewline.model.crew import Crew
from crewline.model.role import Layer, Role
from crewline.model.secrets import mask
from crewline.model.settings import McpServer
from crewline.model.syntax.templates import render
from crewline.sync.marks import fingerprint

_READING = ("Read", "Glob", "Grep")
_CHANGING = ("Edit", "MultiEdit", "Write", "NotebookEdit", "Bash", "PowerShell")

# In a run, it is the workflow that hands these over.
_TEMPLATES = {
    "spec-writer": "spec",
    "epic-writer": "epic",
    "dev-plan-writer": "dev-plan",
    "test-plan-writer": "test-plan",
    "architect": "architecture",
    "documenter": "technical-doc",
}
# A subagent can't talk with the person, so the command itself holds the role.
_SPOKEN = {"crew-interview": "interviewer"}


@dataclass(frozen=True)
class Agent:
    name: str
    description: str
    text: str
    tools: list[str] | None
    """By Claude Code's names. None for all."""
    model: str | None
    writes: list[str] | None

    @property
    def only_reads(self) -> bool:
        return self.tools is not None and not any(tool.startswith(_CHANGING) for tool in self.tools)


@dataclass(frozen=True)
class Command:
    name: str
    description: str
    hint: str | None
    text: str


@dataclass(frozen=True)
class NamedRule:
    name: str
    text: str
    paths: list[str]


@dataclass(frozen=True)
class Kit:
    root: Path
    tools: Collection[str]
    """All that the project is synced to."""
    agents: list[Agent]
    commands: list[Command]
    rules: list[NamedRule]
    servers: Mapping[str, McpServer]


def pack(crew: Crew, root: Path, tools: Collection[str]) -> Kit:
    agents = [
        Agent(slug, _line(role.description or name), _text(crew, role), _tools(role), role.model, role.writes)
        for name, slug in _slugs(crew.roles).items()
        for role in [crew.roles[name]]
    ]
    commands = []
    for name, slug in _slugs(crew.commands).items():
        command = crew.commands[name]
        text = mask(command.body)
        if command.layer is Layer.BUILTIN and name in _SPOKEN:
            text += f"\n\n{_text(crew, crew.roles[_SPOKEN[name]])}"
        commands.append(Command(slug, _line(command.description or name), command.argument_hint, text))
    own = [name for name, text in crew.rules.items() if text and name not in crew.starter_rules]
    rules = [
        NamedRule(slug, mask(crew.rules[name]), crew.rule_paths.get(name, []))
        for name, slug in _slugs(own).items()
    ]
    return Kit(root, tools, agents, commands, rules, crew.settings.mcp_servers)


def worded(name: str, /, **values: object) -> str:
    return render(_template(name), values).strip()


@cache
def _template(name: str) -> str:
    return files("crewline.builtin").joinpath("prompts", f"sync-{name}.md").read_text(encoding="utf-8")


def _text(crew: Crew, role: Role) -> str:
    """The project's own rules are left out, since the tool gives them to every agent."""
    starters = [text for name, text in crew.rules_of(role).items() if name in crew.starter_rules]
    template = crew.templates.get(_TEMPLATES.get(role.name, ""), "") if role.contract else ""
    more = worded("role", role=role, rules=starters, template=template)
    return mask(f"{role.prompt}\n\n{more}".strip())


def _tools(role: Role) -> list[str] | None:
    if role.tools is None and role.is_author:
        return None
    tools = list(_READING) if role.tools is None else role.tools
    if not role.is_author:
        tools = [tool for tool in tools if tool.partition("(")[0] not in _CHANGING]
    # To some tools an empty list means all.
    return list(dict.fromkeys([*(tools or ["Read"]), *(f"mcp__{name}" for name in role.mcp_servers)]))


def _line(text: str) -> str:
    return mask(" ".join(text.split()))


def _slugs(names: Iterable[str]) -> dict[str, str]:
    plain = {name: re.sub(r"[^a-z0-9]+", "-", name.lower())[:56].strip("-") for name in sorted(names)}
    taken = list(plain.values())
    return {
        name: slug
        if slug == name or (slug and taken.count(slug) == 1)
        else f"{slug or 'crew'}-{fingerprint(name)[:6]}"
        for name, slug in plain.items()
    }
