"""Reads and checks crewline.yaml, and merges the settings of several layers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from crewline.crew.checks import check_backend, check_command, check_reviewer
from crewline.crew.git_templates import check_git_templates
from crewline.crew.layers import Source
from crewline.model.role import Role
from crewline.model.settings import (
    AUTO,
    DATABASE_SCHEMES,
    ONE_REVIEWER,
    TWO_REVIEWERS,
    BackendKind,
    SandboxMode,
    Settings,
)
from crewline.model.syntax.forms import fill
from crewline.model.syntax.yamltext import Node, parse

_HOST = re.compile(
    r"(localhost|(\*\.)?[\w-]+(\.[\w-]+)+|\[[\da-f:]+\])(:(?P<port>[1-9]\d{0,4}))?", re.ASCII | re.IGNORECASE
)


@dataclass(frozen=True)
class SettingsFile:
    settings: Settings
    node: Node


def read_settings(source: Source) -> SettingsFile:
    node = parse(source.text(), source.shown)
    settings = fill(Settings, _with_kinds(node))
    if settings.database and not settings.database.startswith(DATABASE_SCHEMES):
        raise node.at("database").error('"database" must start with postgresql://. For SQLite, leave it out.')
    _check_commands(settings, node)
    _check_hosts(settings.network or [], node)
    check_git_templates(settings.git, node.at("git"))
    return SettingsFile(settings, node)


def merge(layers: Iterable[Settings]) -> Settings:
    """Merges layers, lowest first. A key that a layer states replaces the lower layers' value.

    The mappings listed here are merged key by key instead.
    """
    merged = Settings()
    for layer in layers:
        stated = {key: getattr(layer, key) for key in layer.model_fields_set}
        merged_by_key = {
            "backends": merged.backends | layer.backends,
            "vars": merged.vars | layer.vars,
            "mcp_servers": merged.mcp_servers | layer.mcp_servers,
            "tiers": merged.tiers | layer.tiers,
            "git": merged.git.model_copy(update=layer.git.model_dump(exclude_unset=True)),
            "limits": merged.limits.model_copy(update=layer.limits.model_dump(exclude_unset=True)),
        }
        merged = merged.model_copy(update=stated | merged_by_key)
    return merged


def check_names(settings: Settings, files: Sequence[SettingsFile], roles: Mapping[str, Role]) -> None:
    """Checks the backends and roles that the merged settings name. One layer may use what another defines."""

    def origin(key: str, *path: str | int) -> Node:
        stating = (file.node for file in reversed(files) if key in file.settings.model_fields_set)
        return next(stating, Node("", None, 1)).at(key, *path)

    if settings.network is not None and settings.sandbox is SandboxMode.NONE:
        raise origin("network").error(
            'only a sandbox can enforce "network". Remove either "network" or `sandbox: none`.'
        )
    check_backend(settings.backend, settings, origin("backend"))
    for name, backend in settings.backends.items():
        check_backend(backend.fallback, settings, origin("backends", name, "fallback"))
    for tier, chosen in settings.tiers.items():
        node = next(file.node for file in reversed(files) if tier in file.settings.tiers)
        check_backend(chosen.backend, settings, node.at("tiers", tier, "backend"))
    for index, name in enumerate(settings.review):
        for reviewer in (*TWO_REVIEWERS, *ONE_REVIEWER) if name == AUTO else [name]:
            check_reviewer(reviewer, roles, origin("review", index))
        if name in settings.review[:index]:
            raise origin("review", index).error(f'the reviewer "{name}" is listed twice.')


def _with_kinds(node: Node) -> Node:
    backends = node.get("backends")
    if backends is None or not backends.entries:
        return node
    named = replace(
        backends, value={name: _with_kind(name, backend) for name, backend in backends.entries.items()}
    )
    return replace(node, value={key: named if old is backends else old for key, old in node.entries.items()})


def _with_kind(name: str, backend: Node) -> Node:
    """Fills in `kind` for a backend that is named after its kind, such as `claude`."""
    stated = backend.get("kind")
    kind = str(stated.value if stated else name).lower()
    if stated or kind not in list(BackendKind) or not (backend.null or isinstance(backend.value, dict)):
        return backend
    return replace(backend, value=backend.entries | {"kind": Node(kind, backend.file, backend.line)})


def _check_hosts(hosts: Sequence[str], node: Node) -> None:
    for index, host in enumerate(hosts):
        found = _HOST.fullmatch(host)
        if not found or int(found["port"] or 0) > 65535:
            raise node.at("network", index).error(
                f'"{host[:80]}" is not a host. Write it as example.com, "*.example.com" or localhost:8000. '
                'To allow all hosts, leave "network" out.'
            )


def _check_commands(settings: Settings, node: Node) -> None:
    check_command(settings.setup, "setup", node)
    check_command(settings.notify, "notify", node)
    for name, backend in settings.backends.items():
        place = node.at("backends", name)
        if backend.kind is BackendKind.COMMAND and backend.run is None:
            raise place.error(f'the backend "{name}" is a command, so it needs "run": the program to start.')
        if backend.kind is BackendKind.ACP and backend.run is None:
            raise place.error(f'the backend "{name}" needs "run": the agent to start, as in [gemini, --acp].')
        if backend.kind is BackendKind.API and (not backend.model or backend.run):
            raise place.error(f'the backend "{name}" needs a "model", such as "openai:NAME", and no "run".')
        check_command(backend.run, "run", place)
    seen: set[str] = set()
    for index, gate in enumerate(settings.gates):
        place = node.at("gates", index)
        if not gate.name.strip():
            raise place.error("a gate needs a name.")
        if gate.name in seen:
            raise place.at("name").error(f'repeated gate name "{gate.name}". Give each gate its own.')
        seen.add(gate.name)
        check_command(gate.run, "run", place)
        check_command(gate.fix, "fix", place)
