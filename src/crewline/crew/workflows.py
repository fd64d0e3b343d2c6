"""Reads a workflow and checks it whole, so that a slip in the last step costs no agent call."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from crewline.crew.checks import check_command, check_known, check_reviewer
from crewline.crew.layers import Source
from crewline.crew.scope import Scope
from crewline.model.base import Command
from crewline.model.forms import fill, known_keys
from crewline.model.role import Role
from crewline.model.settings import Settings
from crewline.model.task import TaskSpec
from crewline.model.workflow import (
    AgentCheck,
    AgentStep,
    ApproveCheck,
    ApproveStep,
    Check,
    GateCheck,
    RunCheck,
    RunStep,
    Step,
    TasksStep,
    Workflow,
)
from crewline.model.yamltext import Node, fold, parse


def read_workflow(source: Source, settings: Settings, roles: Mapping[str, Role]) -> Workflow:
    node = _with_task_text(parse(source.text(), source.shown))
    workflow = fill(Workflow, node, "a workflow")
    scope = Scope(frozenset({"input", "vars", "steps", "run"}), frozenset(workflow.vars))
    _Checker(settings, roles).steps(workflow.steps, node.at("steps"), scope)
    return workflow


@dataclass(frozen=True)
class _Checker:
    settings: Settings
    roles: Mapping[str, Role]

    def steps(self, steps: Sequence[Step], parent: Node, scope: Scope) -> None:
        if not steps:
            raise parent.error("there must be at least one step here.")
        seen: set[str] = set()
        for index, step in enumerate(steps):
            node = parent.at(index)
            if not step.id.strip():
                raise node.at("id").error("a step needs an id.")
            if step.id in seen:
                raise node.at("id").error(f'repeated step id "{step.id}". Give each step its own.')
            seen.add(step.id)
            self._step(step, node, scope)
            scope = scope.after(step.id)

    def _step(self, step: Step, node: Node, scope: Scope) -> None:
        match step:
            case AgentStep():
                check_known("role", step.agent, self.roles, node.at("agent"))
                scope.check(step.prompt, node.at("prompt"))
                for index, check in enumerate(step.until):
                    self._check(check, node.at("until", index), scope)
            case RunStep():
                _command(step.run, node, scope)
                scope.check(step.stdin, node.at("stdin"))
            case ApproveStep():
                scope.check(step.approve, node.at("approve"))
            case TasksStep():
                for text in _templates(node.at("tasks")):
                    scope.check(str(text.value), text)
                check_known("role", step.mend, self.roles, node.at("mend"))
                self.steps(step.each, node.at("each"), scope.adding("task"))

    def _check(self, check: Check, node: Node, scope: Scope) -> None:
        match check:
            case GateCheck():
                check_known("gate", check.gate, [gate.name for gate in self.settings.gates], node.at("gate"))
            case RunCheck():
                _command(check.run, node, scope)
            case AgentCheck():
                check_reviewer(check.agent, self.roles, node.at("agent"))
            case ApproveCheck():
                scope.adding("result").check(check.approve, node.at("approve"))
        if not isinstance(check, str) and check.mend is not None:
            check_known("role", check.mend, self.roles, node.at("mend"))


def _command(command: Command, node: Node, scope: Scope) -> None:
    check_command(command, "run", node)
    if isinstance(command, list):
        for index, word in enumerate(command):
            scope.check(word, node.at("run", index))


def _templates(node: Node) -> Iterator[Node]:
    if isinstance(node.value, str):
        yield node
    for child in node.items:
        yield from _templates(child)
    for key, child in node.entries.items():
        if key != "verify" or child.items:  # text for the shell is never a template
            yield from _templates(child)


def _with_task_text(workflow: Node) -> Node:
    """Tasks listed in a step stay raw until their templates are filled in, so their keys are checked here."""

    def changed(parent: Node, key: str, items: list[Node]) -> Node:
        entries = {k: replace(v, value=items) if fold(k) == key else v for k, v in parent.entries.items()}
        return replace(parent, value=entries)

    def step(node: Node) -> Node:
        tasks = node.get("tasks")
        return (
            changed(node, "tasks", [_task(task) for task in tasks.items]) if tasks and tasks.items else node
        )

    steps = workflow.get("steps")
    return (
        changed(workflow, "steps", [step(node) for node in steps.items])
        if steps and steps.items
        else workflow
    )


def _task(node: Node) -> Node:
    """With every scalar as text, so that the id `1` is not a number."""
    entries = {}
    for key, child in known_keys(node, TaskSpec.model_fields, "a task").items():
        if child.items:
            entries[key] = replace(child, value=[replace(item, plain=False) for item in child.items])
        elif not child.null:
            entries[key] = replace(child, plain=False)
    if "id" not in entries:
        raise node.error('a task needs a value for "id".')
    return replace(node, value=entries)
