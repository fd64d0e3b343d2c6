"""Loads the crew from its layers. A package's files override the project's, the user's and the built-in."""

import shlex
from pathlib import Path

from crewline.crew.checks import unknown
from crewline.crew.contracts import read_contract
from crewline.crew.gate_places import check_gate_paths
from crewline.crew.layers import Folder, Source, folders, layered
from crewline.crew.packages import globs_from_top, settings_from_top
from crewline.crew.pages import read_command, read_rule
from crewline.crew.roles import read_roles
from crewline.crew.settings import SettingsFile, check_names, merge, read_settings
from crewline.crew.workflows import WorkflowReader
from crewline.model.crew import Crew
from crewline.model.errors import BadInput
from crewline.model.filetext import with_lf
from crewline.model.role import Layer, Role
from crewline.model.settings import Settings


def load_crew(root: Path | None, workflow: str | None = None, package: str = "") -> Crew:
    """The crew for a run in `root`, or in one of its packages.

    With `workflow`, only that workflow and those it calls are read, so that a mistake in another one doesn't
    stop the run. A project with no settings file gets a detected `setup` and gates.
    """
    layers = folders(root, package)
    files = _settings_files(layers)
    stated = [file.settings for file in files]
    # A file with only `mcp_servers`, as `import` writes it, does not turn detection off.
    only_servers = bool(stated) and stated[-1].model_fields_set == {"mcp_servers"}
    gates_detected = not any("gates" in each.model_fields_set for each in stated)
    lacks_settings = layers[-1].settings() is None or only_servers
    inherits_gates = bool(package) and not gates_detected
    if root is not None and lacks_settings and not inherits_gates:
        from crewline.crew.detect import detect  # slow to import, and most projects have settings

        found = detect(root / package).settings()
        stated.insert(0, settings_from_top(found, package, Settings()) if package else found)
    settings = _with_backend(merge(stated))

    workflow_files = layered(layers, Folder.workflows)
    if workflow is not None and workflow not in workflow_files:
        if " " in workflow.strip():
            text = shlex.quote(workflow)
            raise BadInput(
                "unknown workflow: name one before your text.\n"
                f"For a small change: crewline run fix {text}\nFor a larger one: crewline run feature {text}"
            )
        raise BadInput(unknown("workflow", workflow, workflow_files))
    contracts = {name: read_contract(name, each) for name, each in layered(layers, Folder.contracts).items()}
    roles = read_roles(layers, settings, layered(layers, Folder.rules), contracts)
    check_names(settings, files, roles)
    crew = _with_pages(layers, settings, roles)
    reader = WorkflowReader(workflow_files, settings, roles, frozenset(crew.templates))
    for name in [workflow] if workflow else sorted(workflow_files):
        reader.read(name)
    workflows = dict(sorted(reader.workflows.items()))
    from_package = workflows.keys() & layers[-1].workflows() if package else set()
    for name in from_package:
        protect = globs_from_top(workflows[name].protect, package)
        workflows[name] = workflows[name].model_copy(update={"protect": protect})
    nearest_layers = layers[-2:] if package else layers[-1:]
    memories = (_texts(each.by_stem("memory.*", (".md",))).get("memory") for each in nearest_layers)
    for_runs = {
        "package": package,
        "workflows": workflows,
        "own_workflows": sorted(n for n in reader.workflows if workflow_files[n].layer is not Layer.BUILTIN),
        "contracts": contracts,
        "memory": "\n\n".join(filter(None, memories)),
        "gates_detected": gates_detected,
    }
    return crew.model_copy(update=for_runs)


def load_settings(root: Path, package: str = "") -> Settings:
    """The merged settings files, with nothing detected."""
    return merge(file.settings for file in _settings_files(folders(root, package)))


def _settings_files(layers: list[Folder]) -> list[SettingsFile]:
    files: list[SettingsFile] = []
    for folder in layers:
        if not (source := folder.settings()):
            continue
        file = read_settings(source)
        check_gate_paths(file, folder.package)
        if folder.package:
            if "database" in file.settings.model_fields_set:
                raise file.node.at("database").error(
                    'a repository has one database, so "database" belongs in the .ai/crewline.yaml '
                    "at its top. Move it there."
                )
            below = merge(each.settings for each in files)
            file = SettingsFile(settings_from_top(file.settings, folder.package, below), file.node)
        files.append(file)
    return files


def load_shared_crew(root: Path) -> Crew:
    """The crew that `sync` exports. It has no workflows and no personal layer, so every machine agrees."""
    layers = folders(root)
    shared = [folder for folder in layers if folder.layer is not Layer.USER]
    stated = {each.layer: read_settings(source).settings for each in layers if (source := each.settings())}
    # A project's role may still name a backend, a rule or a contract of the user's.
    rules, contracts = layered(layers, Folder.rules), layered(layers, Folder.contracts)
    roles = read_roles(shared, merge(stated.values()), rules, contracts)
    stated.pop(Layer.USER, None)
    return _with_pages(shared, merge(stated.values()), roles)


def _with_pages(layers: list[Folder], settings: Settings, roles: dict[str, Role]) -> Crew:
    """A crew with the rules, commands and templates of these layers."""
    rule_files = layered(layers, Folder.rules)
    rules = {name: read_rule(source) for name, source in sorted(rule_files.items())}
    commands = [read_command(name, each) for name, each in sorted(layered(layers, Folder.commands).items())]
    return Crew(
        settings=settings,
        roles=roles,
        workflows={},
        rules={name: rule.text for name, rule in rules.items()},
        rule_paths={name: rule.paths for name, rule in rules.items() if rule.paths},
        commands={command.name: command for command in commands if command.body},
        starter_rules=[name for name, source in rule_files.items() if source.layer is Layer.BUILTIN],
        templates=_texts(layered(layers, Folder.templates)),
    )


def _texts(files: dict[str, Source]) -> dict[str, str]:
    return {name: with_lf(source.text()).strip() for name, source in sorted(files.items())}


def _with_backend(settings: Settings) -> Settings:
    """Chooses a backend if none is set: the only one defined, or else the first agent CLI on PATH."""
    if settings.backend is not None:
        return settings
    if len(settings.backends) == 1:
        return settings.model_copy(update={"backend": next(iter(settings.backends))})
    from crewline.crew.detect import agent_clis

    return settings.model_copy(update={"backend": next(iter(agent_clis()), None)})
