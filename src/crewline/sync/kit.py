"""The crew as it is exported: complete texts, with secrets masked and with names that every tool accepts."""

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

# The document template of each role. In a run, the workflow passes it to the role.
_TEMPLATES = {
    "spec-writer": "spec",
    "epic-writer": "epic",
    "dev-plan-writer": "dev-plan",
    "test-plan-writer": "test-plan",
    "architect": "architecture",
    "documenter": "technical-doc",
}
# A subagent can't talk with the user, so these commands include their role's prompt.
_INTERACTIVE_COMMANDS = {"crew-interview": "interviewer"}


@dataclass(frozen=True)
class Agent:
    """A role, ready to export."""

    name: str
    description: str
    text: str
    tools: list[str] | None
    """Under Claude Code's names. None allows every tool."""
    model: str | None
    writes: list[str] | None

    @property
    def only_reads(self) -> bool:
        return self.tools is not None and not any(tool.startswith(_CHANGING) for tool in self.tools)


@dataclass(frozen=True)
class ExportedCommand:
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
    """Everything that a coding tool's exporter needs."""

    root: Path
    tools: Collection[str]
    """Every coding tool that the project is synced to, also by earlier syncs."""
    agents: list[Agent]
    commands: list[ExportedCommand]
    rules: list[NamedRule]
    servers: Mapping[str, McpServer]


def pack(crew: Crew, root: Path, tools: Collection[str]) -> Kit:
    agents = [_agent(crew, crew.roles[name], slug) for name, slug in _slugs(crew.roles).items()]
    commands = []
    for name, slug in _slugs(crew.commands).items():
        command = crew.commands[name]
        text = mask(command.body)
        if command.layer is Layer.BUILTIN and name in _INTERACTIVE_COMMANDS:
            text += f"\n\n{_text(crew, crew.roles[_INTERACTIVE_COMMANDS[name]])}"
        commands.append(
            ExportedCommand(slug, _one_line(command.description or name), command.argument_hint, text)
        )
    own = [name for name, text in crew.rules.items() if text and name not in crew.starter_rules]
    rules = [
        NamedRule(slug, mask(crew.rules[name]), crew.rule_paths.get(name, []))
        for name, slug in _slugs(own).items()
    ]
    return Kit(root, tools, agents, commands, rules, crew.settings.mcp_servers)


def render_prompt(name: str, /, **values: object) -> str:
    """Renders the built-in prompt `sync-<name>.md`."""
    return render(_template(name), values).strip()


@cache
def _template(name: str) -> str:
    return files("crewline.builtin").joinpath("prompts", f"sync-{name}.md").read_text(encoding="utf-8")


def _agent(crew: Crew, role: Role, slug: str) -> Agent:
    description = _one_line(role.description or role.name)
    return Agent(slug, description, _text(crew, role), _tools(role), role.model, role.writes)


def _text(crew: Crew, role: Role) -> str:
    """A role's prompt, with its built-in rules and its template.

    The tool loads the project's rules itself.
    """
    starters = [text for name, text in crew.rules_of(role).items() if name in crew.starter_rules]
    template = crew.templates.get(_TEMPLATES.get(role.name, ""), "") if role.contract else ""
    more = render_prompt("role", role=role, rules=starters, template=template)
    return mask(f"{role.prompt}\n\n{more}".strip())


def _tools(role: Role) -> list[str] | None:
    """The role's tools. A role that changes nothing gets no editing tool and no shell."""
    if role.tools is None and role.is_author:
        return None
    tools = list(_READING) if role.tools is None else role.tools
    if not role.is_author:
        tools = [tool for tool in tools if tool.partition("(")[0] not in _CHANGING]
    # Some coding tools take an empty list to mean every tool.
    return list(dict.fromkeys([*(tools or ["Read"]), *(f"mcp__{name}" for name in role.mcp_servers)]))


def _one_line(text: str) -> str:
    return mask(" ".join(text.split()))


def _slugs(names: Iterable[str]) -> dict[str, str]:
    """A lower-case file name for each name. A digest is added where it would be empty or ambiguous."""
    plain = {name: re.sub(r"[^a-z0-9]+", "-", name.lower())[:56].strip("-") for name in sorted(names)}
    taken = list(plain.values())
    return {
        name: slug
        if slug == name or (slug and taken.count(slug) == 1)
        else f"{slug or 'crew'}-{fingerprint(name)[:6]}"
        for name, slug in plain.items()
    }
