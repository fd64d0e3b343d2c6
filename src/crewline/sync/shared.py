"""The files that several coding tools read: AGENTS.md, and skills."""

import re
from collections.abc import Iterator

from crewline.sync.kit import ExportedCommand, Kit, render_prompt
from crewline.sync.outputs import Block, Loss, Output, page

SKILLS = ".agents/skills"
_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
# These tools have their own files for a rule with `paths`.
_TOOLS_WITH_SCOPED_RULES = {"claude", "cursor", "copilot", "sourcecraft"}
_UNPORTABLE = re.compile(r"\$\d|\$ARGUMENTS\[|!`|[!@]\{")
"""Syntax in a command that tools expand in different ways: arguments, shell snippets and files."""


def agents_md(kit: Kit) -> Block:
    """The rules for AGENTS.md. Those with `paths` are included if any synced tool has no other place.

    Agents in a run read AGENTS.md too. So every role sees these rules, whatever its `rules` key says.
    """
    scoped_too = not _TOOLS_WITH_SCOPED_RULES.issuperset(kit.tools)
    rules = [rule for rule in kit.rules if scoped_too or not rule.paths]
    return Block(_link_target(kit, "AGENTS.md"), render_prompt("rules", rules=rules))


def unscoped_rules(kit: Kit) -> Iterator[Output]:
    """The rules for a tool that reads only AGENTS.md."""
    yield agents_md(kit)
    yield from unenforced_paths(kit)


def unenforced_paths(kit: Kit) -> Iterator[Loss]:
    for rule in kit.rules:
        if rule.paths:
            yield Loss("a rule is always loaded, since its `paths` can only be stated in its text", rule.name)


def include_agents_md(kit: Kit, path: str, line: str) -> Iterator[Output]:
    """Adds `line`, which includes AGENTS.md, to the tool's own file of instructions."""
    if _link_target(kit, path) != _link_target(kit, "AGENTS.md"):
        yield Block(_link_target(kit, path), line, redundant_if=r"(?<!\S)@(\./)?AGENTS\.md")


def _link_target(kit: Kit, path: str) -> str:
    """The file to write for `path`. One of these files is often a link to another."""
    file = kit.root / path
    target = file.readlink().as_posix() if file.is_symlink() else path
    return target if target in _INSTRUCTIONS else path


def command_text(command: ExportedCommand, arguments: str | None) -> str:
    """A command's text, with the tool's placeholder for `arguments`, or with words if it has none."""
    return command.text.replace("$ARGUMENTS", arguments or render_prompt("arguments"))


def unportable_syntax(kit: Kit) -> Iterator[Loss]:
    for command in kit.commands:
        if found := _UNPORTABLE.search(command.text):
            yield Loss(f"{found[0]} in a command may not work as it does in Claude Code", command.name)


def skills(kit: Kit, folder: str = SKILLS) -> Iterator[Output]:
    for command in kit.commands:
        front = {"name": command.name, "description": command.description[:1024]}
        yield page(f"{folder}/{command.name}/SKILL.md", front, command_text(command, None))


def commands_unless_codex(kit: Kit) -> list[ExportedCommand]:
    """The commands for a tool that also reads Codex's skills: none, if Codex is synced too."""
    return [] if "codex" in kit.tools else kit.commands
