"""The files that several tools read: AGENTS.md, and skills."""

import re
from collections.abc import Iterator

from crewline.sync.kit import Command, Kit, worded
from crewline.sync.outputs import Block, Loss, Output, page

SKILLS = ".agents/skills"
_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
# These have files of their own for a rule with `paths`.
_SCOPING = {"claude", "cursor", "copilot", "sourcecraft"}
_LIVE = re.compile(r"\$\d|\$ARGUMENTS\[|!`|[!@]\{")


def agents_md(kit: Kit) -> Block:
    scoped_too = not _SCOPING.issuperset(kit.tools)
    rules = [rule for rule in kit.rules if scoped_too or not rule.paths]
    return Block(_real(kit, "AGENTS.md"), worded("rules", rules=rules))


def unscoped_rules(kit: Kit) -> Iterator[Output]:
    yield agents_md(kit)
    yield from paths_in_words(kit)


def paths_in_words(kit: Kit) -> Iterator[Loss]:
    for rule in kit.rules:
        if rule.paths:
            yield Loss("a rule's `paths` are given in words, and it is always loaded", rule.name)


def include_agents_md(kit: Kit, path: str, line: str) -> Iterator[Output]:
    """For a tool that reads a file of its own, where it does expand an include."""
    if _real(kit, path) != _real(kit, "AGENTS.md"):
        yield Block(_real(kit, path), line, needless=r"(?<!\S)@(\./)?AGENTS\.md")


def _real(kit: Kit, path: str) -> str:
    """One of these files is often a link to another."""
    file = kit.root / path
    target = file.readlink().as_posix() if file.is_symlink() else path
    return target if target in _INSTRUCTIONS else path


def command_text(command: Command, arguments: str | None) -> str:
    """`arguments` is the tool's placeholder, if it has one."""
    return command.text.replace("$ARGUMENTS", arguments or worded("arguments"))


def live_tokens(kit: Kit) -> Iterator[Loss]:
    for command in kit.commands:
        if found := _LIVE.search(command.text):
            yield Loss(f"{found[0]} in a command means something else than in Claude Code", command.name)


def skills(kit: Kit, folder: str = SKILLS) -> Iterator[Output]:
    for command in kit.commands:
        front = {"name": command.name, "description": command.description[:1024]}
        yield page(f"{folder}/{command.name}/SKILL.md", front, command_text(command, None))


def own_commands(kit: Kit) -> list[Command]:
    """For a tool that also reads the skills that Codex is given."""
    return [] if "codex" in kit.tools else kit.commands
