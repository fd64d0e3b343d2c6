"""The crew: the project's files over the user's, over the built-in ones."""

from pathlib import Path

from crewline.crew.checks import unknown
from crewline.crew.contracts import read_contract
from crewline.crew.detect import agent_clis, detect
from crewline.crew.layers import YAML, Source, folders
from crewline.crew.pages import read_command, read_rule
from crewline.crew.roles import read_roles
from crewline.crew.settings import check_names, merge, read_settings
from crewline.crew.workflows import WorkflowReader
from crewline.model.crew import Crew
from crewline.model.errors import BadInput
from crewline.model.filetext import with_lf
from crewline.model.role import Layer
from crewline.model.settings import Settings


def load_crew(root: Path | None, workflow: str | None = None) -> Crew:
    """With `workflow`, only that one and those it calls are read,
    so that a slip in another doesn't stop its run."""
    layers = folders(root)
    files = [read_settings(source) for folder in layers if (source := folder.settings())]
    stated = [file.settings for file in files]
    # `import` may have made the file, only to hold servers. The project still needs its gates.
    only_servers = bool(stated) and stated[-1].model_fields_set == {"mcp_servers"}
    if root is not None and (layers[-1].settings() is None or only_servers):
        stated.insert(0, detect(root).settings())
    settings = _with_backend(merge(stated))

    rule_files: dict[str, Source] = {}
    template_files: dict[str, Source] = {}
    workflow_files: dict[str, Source] = {}
    contract_files: dict[str, Source] = {}
    command_files: dict[str, Source] = {}
    for folder in layers:
        command_files |= folder.by_path("commands", (".md",), "-")
        contract_files |= folder.by_stem("contracts/*", (".json",))
        rule_files |= folder.by_path("rules", (".md", ".mdc"))
        template_files |= folder.by_path("templates", (".md",))
        workflow_files |= folder.by_stem("workflows/*", YAML)
    if workflow is not None and workflow not in workflow_files:
        raise BadInput(unknown("workflow", workflow, workflow_files))

    rules = {name: read_rule(source) for name, source in sorted(rule_files.items())}
    commands = [read_command(name, source) for name, source in sorted(command_files.items())]
    templates = _texts(template_files)
    contracts = {name: read_contract(name, source) for name, source in contract_files.items()}
    roles = read_roles(layers, settings, rules, contracts)
    check_names(settings, files, roles)
    reader = WorkflowReader(workflow_files, settings, roles, frozenset(templates))
    for name in [workflow] if workflow else sorted(workflow_files):
        reader.read(name)
    detected = not any("gates" in file.settings.model_fields_set for file in files)
    return Crew(
        settings=settings,
        roles=roles,
        workflows=dict(sorted(reader.workflows.items())),
        rules={name: rule.text for name, rule in rules.items()},
        rule_paths={name: rule.paths for name, rule in rules.items() if rule.paths},
        commands={command.name: command for command in commands if command.body},
        starter_rules=[name for name, source in rule_files.items() if source.layer is Layer.BUILTIN],
        templates=templates,
        contracts=contracts,
        memory=_texts(layers[-1].by_stem("memory.*", (".md",))).get("memory", ""),
        gates_detected=detected,
    )


def _texts(files: dict[str, Source]) -> dict[str, str]:
    return {name: with_lf(source.text()).strip() for name, source in sorted(files.items())}


def _with_backend(settings: Settings) -> Settings:
    if settings.backend is not None:
        return settings
    candidates = list(settings.backends) if len(settings.backends) == 1 else agent_clis()
    return settings.model_copy(update={"backend": next(iter(candidates), None)})
