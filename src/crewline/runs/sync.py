"""Brings each coding tool's own files into line with .ai/."""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from crewline.crew.checks import unknown
from crewline.crew.layers import Source, folders
from crewline.crew.pages import read_command, read_rule
from crewline.crew.roles import read_roles
from crewline.crew.settings import merge, read_settings
from crewline.model import secrets
from crewline.model.crew import Crew
from crewline.model.errors import BadInput
from crewline.model.filetext import with_lf
from crewline.model.role import Layer
from crewline.runs.secrecy import learn_secrets
from crewline.sync import manifest
from crewline.sync.kit import pack
from crewline.sync.outputs import Loss
from crewline.sync.plan import Kept, Plan
from crewline.sync.tools.table import TOOLS
from crewline.sync.tree import Tree, Untouchable, in_style_of
from crewline.workspace.repository import Repository


@dataclass(frozen=True)
class Synced:
    tools: list[str]
    written: list[str]
    removed: list[str]
    kept: list[Kept]
    losses: dict[str, dict[str, list[str]]]
    """The names of what is affected, by what is lost and then by tool."""

    @property
    def drift(self) -> bool:
        return bool(self.written or self.removed or any(each.drift for each in self.kept))


def synchronise(repo: Repository, named: Collection[str], check: bool) -> Synced:
    for name in named:
        if name not in TOOLS:
            raise BadInput(unknown("tool", name, TOOLS))
    tree = Tree(repo.root.resolve())
    if Path.home().resolve().is_relative_to(tree.root):
        raise BadInput("here the tools' files are your personal settings. Run sync in a project's folder.")
    try:
        recorded = tree.read(manifest.PATH)
    except Untouchable as reason:
        raise BadInput(
            f"sync can't keep its record here, since {reason}.", reason.culprit or manifest.PATH
        ) from None
    plan = Plan(tree, manifest.Manifest.parse(recorded))
    chosen = set(named) or _usual(tree.root, plan.manifest.tools)
    every = chosen.union(plan.manifest.tools)
    chosen |= {other for name in chosen for other in TOOLS[name].reads if other in every}

    crew = _shared_crew(repo.root)
    secrets.learn(os.environ)
    learn_secrets(repo, crew.settings)
    kit = pack(crew, tree.root, every)
    tools = [name for name in TOOLS if name in chosen]
    losses: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    wanted = set()
    for name in tools:
        for output in TOOLS[name].export(kit):
            if isinstance(output, Loss):
                losses[output.what][name].append(output.name)
            elif output.path not in wanted:
                wanted.add(output.path)
                plan.add(output)
    plan.sweep((place for name in tools for place in TOOLS[name].places), wanted)

    # AGENTS.md comes with nearly every other tool.
    plan.manifest.tools = sorted(every - {"agents"} if every - {"agents", "sourcecraft"} else every)
    if with_lf(recorded or "") != plan.manifest.text():
        plan.changes[manifest.PATH] = in_style_of(recorded, plan.manifest.text())
    for path, text in () if check else plan.changes.items():
        tree.remove(path) if text is None else tree.write(path, text)
    written = [path for path, text in plan.changes.items() if text is not None]
    return Synced(tools, written, [path for path in plan.changes if path not in written], plan.kept, losses)


def _usual(root: Path, before: Collection[str]) -> set[str]:
    seen = {name for name, tool in TOOLS.items() if any((root / sign).exists() for sign in tool.signs)}
    installed = {name for name, tool in TOOLS.items() if tool.program and shutil.which(tool.program)}
    return seen.union(TOOLS.keys() & set(before)) or installed or {"agents"}


def _shared_crew(root: Path) -> Crew:
    """Without the user's own folder: what is written is committed, and checked on other machines."""
    layers = folders(root)
    shared = [folder for folder in layers if folder.layer is not Layer.USER]
    stated = {each.layer: read_settings(source).settings for each in layers if (source := each.settings())}
    rule_files: dict[str, Source] = {}
    template_files: dict[str, Source] = {}
    command_files: dict[str, Source] = {}
    for folder in shared:
        rule_files |= folder.by_path("rules", (".md", ".mdc"))
        template_files |= folder.by_path("templates", (".md",))
        command_files |= folder.by_path("commands", (".md",), "-")
    rules = {name: read_rule(source) for name, source in sorted(rule_files.items())}
    commands = [read_command(name, source) for name, source in command_files.items()]
    # A project's role may still name a backend, a rule or a contract of the user's.
    rule_names = [name for each in layers for name in each.by_path("rules", (".md", ".mdc"))]
    contracts = [name for each in layers for name in each.by_stem("contracts/*", (".json",))]
    return Crew(
        settings=merge(settings for layer, settings in stated.items() if layer is not Layer.USER),
        roles=read_roles(shared, merge(stated.values()), rule_names, contracts),
        workflows={},
        rules={name: rule.text for name, rule in rules.items()},
        rule_paths={name: rule.paths for name, rule in rules.items()},
        commands={command.name: command for command in commands if command.body},
        starter_rules=[name for name, source in rule_files.items() if source.layer is Layer.BUILTIN],
        templates={name: with_lf(source.text()).strip() for name, source in template_files.items()},
    )
