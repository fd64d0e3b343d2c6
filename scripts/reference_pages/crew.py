"""The pages on the files that people write: settings, tasks, roles and workflows."""

import json
from collections.abc import Iterator
from typing import get_args

from pydantic import BaseModel

from crewline.crew.layers import folders
from crewline.crew.pages import read_command
from crewline.crew.roles import RoleFrontMatter, read_role
from crewline.model import checks
from crewline.model.command import SlashCommand
from crewline.model.crew import Crew
from crewline.model.forge import ForgeSettings
from crewline.model.habits import GitSettings
from crewline.model.inputs import Input
from crewline.model.policy import Autonomy, Policy, Require
from crewline.model.role import Knowledge, Layer, Role
from crewline.model.settings import BackendSettings, Gate, Limits, McpServer, Settings, Tier, TierSettings
from crewline.model.syntax import templates
from crewline.model.syntax.forms import fill
from crewline.model.syntax.yamltext import parse
from crewline.model.task import Mode, Task
from crewline.model.workflow import Step, StepBase, Workflow
from crewline.tasklists.markdown import TaskFrontMatter
from reference_pages.markdown import code, prose, table
from reference_pages.models import docstring_of, keys, section, values

_BUILT_IN = folders(None)[0]


def settings_page() -> Iterator[str]:
    yield "# Settings"
    yield prose(Settings.__doc__)
    yield "## Keys"
    yield from keys(Settings)
    yield from section("## gates", Gate)
    yield from section("## limits", Limits)
    yield from section("## git", GitSettings)
    yield from section("## forge", ForgeSettings)
    yield from section("## backends", BackendSettings)
    yield from section("## tiers", TierSettings)
    yield "[Task files](task-files.md#tiers) explains the four tiers."
    yield from section("## mcp_servers", McpServer)
    yield "## Layers"
    yield from values(Layer, "layer")


def task_files_page() -> Iterator[str]:
    yield "# Task files"
    yield prose(Task.__doc__)
    yield "crewline also reads [other tools' task lists](task-lists.md)."
    yield "## Front matter"
    yield from keys(TaskFrontMatter)
    yield "## Modes"
    yield from values(Mode, "mode")
    yield "## Tiers"
    yield from values(Tier, "tier")


def roles_page() -> Iterator[str]:
    yield "# Roles"
    yield prose(Role.__doc__)
    yield "## Front matter"
    yield from keys(RoleFrontMatter)
    yield "See the [contracts](json.md#agents-results) and the [failure policies](workflows.md#on_failure)."
    yield "## Built-in roles"
    roles = sorted((read_role(source)[0] for source in _BUILT_IN.roles()), key=lambda role: role.name)
    rows = ([f"`{each.name}`", each.contract or "", prose(each.description)] for each in roles)
    yield table(("role", "contract", "what it does"), rows)
    yield "## Rules"
    yield docstring_of(Crew, "rules")
    yield f"The built-in rules are {code(sorted(_BUILT_IN.rules()))}."
    yield "## Knowledge"
    yield from values(Knowledge, "name")
    yield "## Your own contracts"
    yield docstring_of(Crew, "contracts")
    yield "## Document templates"
    yield docstring_of(Crew, "templates")
    yield f"The built-in templates are {code(sorted(_BUILT_IN.templates()))}."
    yield "## Commands for coding tools"
    yield prose(SlashCommand.__doc__)
    commands = (read_command(name, source) for name, source in sorted(_BUILT_IN.commands().items()))
    yield table(("built in", "what it does"), ([f"`{c.name}`", prose(c.description)] for c in commands))


def workflows_page() -> Iterator[str]:
    yield "# Workflows"
    yield 'Start a built-in workflow with `crewline run NAME "TEXT"`, or [write your own](#a-workflow-file).'
    yield '```sh\ncrewline run fix "Quote commas in CSV cells"\n```'
    yield from _built_in_workflows()
    yield from section("## A workflow file", Workflow)
    yield from section("### inputs", Input)
    yield "### autonomy"
    yield from values(Autonomy, "level")
    yield from section("## Steps", StepBase)
    for key, step in _kinds(Step):
        yield from section(f"### The `{key}` step", step, without=StepBase.model_fields)
    yield "## Checks"
    yield docstring_of(checks, "Check")
    yield "Each other check has a key that names its kind, and can also have this key:"
    yield from keys(checks.CheckBase)
    for key, check in _kinds(checks.Check):
        yield from section(f"### The `{key}` check", check, without=checks.CheckBase.model_fields)
    yield "## on_failure"
    yield from values(Policy, "policy")
    yield from section("## require", Require)
    yield "## Templates"
    yield prose(templates.__doc__)


def _built_in_workflows() -> Iterator[str]:
    workflows = [
        (f"`{name}`", fill(Workflow, parse(source.text(), source.shown)))
        for name, source in sorted(_BUILT_IN.workflows().items())
    ]
    yield "## Built-in workflows"
    rows = ([name, prose(each.description), code(step.id for step in each.steps)] for name, each in workflows)
    yield table(("workflow", "what it does", "steps"), rows)
    yield "Give an input with `--set NAME=VALUE`:"
    rows = (
        [name, f"`{key}`", f"`{json.dumps(given.default)}`", prose(given.description)]
        for name, each in workflows
        for key, given in each.inputs.items()
    )
    yield table(("workflow", "input", "default", "meaning"), rows)
    yield "Change where documents are written with the [setting](settings.md) `vars`:"
    rows = ([name, f"`{key}`", f"`{value}`"] for name, each in workflows for key, value in each.vars.items())
    yield table(("workflow", "var", "default"), rows)


def _kinds(union: object) -> Iterator[tuple[str, type[BaseModel]]]:
    """The models of a tagged union, each with the key that selects it."""
    for member in get_args(get_args(union)[0]):
        model, tag = get_args(member)
        if isinstance(model, type):
            yield tag.tag, model
