"""`crewline sync`: writes each coding tool's own files from .ai/."""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from crewline.crew.checks import unknown
from crewline.crew.load import load_shared_crew
from crewline.git.repository import Repository
from crewline.model import secrets
from crewline.model.errors import BadInput
from crewline.model.filetext import with_lf
from crewline.runs.secrecy import learn_secrets
from crewline.sync import manifest
from crewline.sync.kit import pack
from crewline.sync.outputs import Loss
from crewline.sync.plan import KeptFile, SyncPlan
from crewline.sync.tools.table import TOOLS
from crewline.sync.tree import Tree, Untouchable, in_style_of


@dataclass(frozen=True)
class Synced:
    tools: list[str]
    written: list[str]
    removed: list[str]
    kept: list[KeptFile]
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
        raise BadInput(
            "this repository contains your home folder, so sync would overwrite your personal settings. "
            "Run it in a project's folder."
        )
    try:
        recorded = tree.read(manifest.PATH)
    except Untouchable as reason:
        raise BadInput(
            f"sync can't write its list of generated files, because {reason}.",
            reason.culprit or manifest.PATH,
        ) from None
    plan = SyncPlan(tree, manifest.Manifest.parse(recorded))
    chosen = set(named) or _default_tools(tree.root, plan.manifest.tools)
    all_tools = chosen.union(plan.manifest.tools)
    chosen |= {other for name in chosen for other in TOOLS[name].reads if other in all_tools}

    crew = load_shared_crew(repo.root)
    secrets.learn(os.environ)
    learn_secrets(repo, crew.settings)
    kit = pack(crew, tree.root, all_tools)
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

    # Nearly every other tool writes AGENTS.md too, so "agents" is then not recorded.
    plan.manifest.tools = sorted(
        all_tools - {"agents"} if all_tools - {"agents", "sourcecraft"} else all_tools
    )
    if with_lf(recorded or "") != plan.manifest.text():
        plan.changes[manifest.PATH] = in_style_of(recorded, plan.manifest.text())
    if not check:
        for path, text in plan.changes.items():
            if text is None:
                tree.remove(path)
            else:
                tree.write(path, text)
    written = [path for path, text in plan.changes.items() if text is not None]
    return Synced(tools, written, [path for path in plan.changes if path not in written], plan.kept, losses)


def _default_tools(root: Path, before: Collection[str]) -> set[str]:
    """The tools to sync when none is named: those in use here, else those installed, else AGENTS.md."""
    seen = {name for name, tool in TOOLS.items() if any((root / sign).exists() for sign in tool.signs)}
    installed = {name for name, tool in TOOLS.items() if tool.program and shutil.which(tool.program)}
    return seen.union(TOOLS.keys() & set(before)) or installed or {"agents"}
