"""Validation that settings, roles and workflows share. Each check raises an error at the given node."""

from collections.abc import Collection, Mapping

from crewline.model.acp_agents import ACP_AGENTS
from crewline.model.base import Command
from crewline.model.contracts import Contract
from crewline.model.crew import AGENT_CLIS
from crewline.model.errors import suggestion
from crewline.model.role import Role
from crewline.model.settings import Settings
from crewline.model.syntax.yamltext import Node


def unknown(noun: str, name: str, known: Collection[str]) -> str:
    """The message for an unknown name, with a suggestion and the known names."""
    listed = f"The {noun}s are: {', '.join(sorted(known))}." if known else f"There are no {noun}s."
    return f'unknown {noun} "{name}".{suggestion(name, known)} {listed}'


def check_known(noun: str, name: str, known: Collection[str], node: Node) -> None:
    if name not in known:
        raise node.error(unknown(noun, name, known))


def check_backend(name: str | None, settings: Settings, node: Node) -> None:
    if name is not None:
        check_known("backend", name, {*settings.backends, *map(str, AGENT_CLIS), *ACP_AGENTS}, node)


def check_reviewer(name: str, roles: Mapping[str, Role], node: Node) -> None:
    check_known("role", name, roles, node)
    role = roles[name]
    if role.contract not in (None, Contract.REVIEW):
        raise node.error(
            f'"{name}" can\'t review: {role.file} gives it the contract "{role.contract}". '
            'A reviewer needs the contract "review".'
        )


def check_fallback_role(role: Role, name: str, roles: Mapping[str, Role], node: Node) -> None:
    """Checks that the role `name` can be the fallback of `role`."""
    check_known("role", name, roles, node)
    if len({each.contract for each in (role, roles[name])} - {None}) > 1:
        raise node.error(
            f'"{name}" can\'t stand in for "{role.name}": their contracts differ. '
            "Name a fallback role with the same contract."
        )


def check_command(command: Command | None, key: str, parent: Node) -> None:
    """Refuses an empty command. As a gate it would pass, since a shell with nothing to do exits with 0."""
    if command is None:
        return
    words = [command] if isinstance(command, str) else command
    if not words or not words[0].strip():
        raise parent.at(key).error(f'"{key}" is an empty command. Write one, or remove the key.')
