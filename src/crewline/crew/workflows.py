"""Reads a workflow and checks all of it, so that a mistake in the last step is found before any call."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from crewline.crew.checks import check_command, check_fallback_role, check_known, check_reviewer
from crewline.crew.layers import Source
from crewline.crew.listed_tasks import templates_in, with_checked_tasks
from crewline.crew.template_scope import TemplateScope
from crewline.model.base import Command
from crewline.model.checks import AgentCheck, ApproveCheck, Check, CoversCheck, GateCheck, RunCheck
from crewline.model.contracts import Contract
from crewline.model.errors import BadInput
from crewline.model.inputs import bind
from crewline.model.policy import Policy, policy_fault
from crewline.model.role import Role
from crewline.model.settings import Settings
from crewline.model.syntax.forms import fill
from crewline.model.syntax.templates import as_template
from crewline.model.syntax.yamltext import Node, parse
from crewline.model.workflow import (
    AgentStep,
    ApproveStep,
    CallStep,
    EffectStep,
    ForEachStep,
    FromForgeStep,
    ParallelStep,
    RunStep,
    Step,
    TasksStep,
    ToForgeStep,
    Workflow,
    WorkingStep,
    WriteStep,
    walk,
)


@dataclass
class WorkflowReader:
    sources: Mapping[str, Source]
    settings: Settings
    roles: Mapping[str, Role]
    templates: frozenset[str]
    workflows: dict[str, Workflow] = field(default_factory=dict)
    _being_read: list[str] = field(default_factory=list)
    """The chain of workflows being read, to find one that calls itself."""

    def read(self, name: str) -> Workflow:
        if name not in self.workflows:
            source = self.sources[name]
            node = with_checked_tasks(parse(source.text(), source.shown))
            workflow = fill(Workflow, node, "a workflow")
            for key, wanted in workflow.inputs.items():
                if wanted.default is not None:
                    with _pointing_at(node.at("inputs", key)):
                        bind(name, {key: wanted}, {})
            members = {"vars": {*workflow.vars}, "inputs": {*workflow.inputs}, "templates": self.templates}
            self._being_read.append(name)
            scope = self._steps(workflow.steps, node.at("steps"), TemplateScope(members))
            self._being_read.pop()
            for key, template in workflow.output.items():
                scope.check(template, node.at("output", key))
            self.workflows[name] = workflow
        return self.workflows[name]

    def _steps(
        self, steps: Sequence[Step], parent: Node, scope: TemplateScope, *, in_order: bool = True
    ) -> TemplateScope:
        """Checks a list of steps. Returns the scope that follows them."""
        if not steps:
            raise parent.error("there must be at least one step here.")
        seen: set[str] = set()
        after = scope
        for index, step in enumerate(steps):
            node, before = parent.at(index), after if in_order else scope
            if not step.id.strip():
                raise node.at("id").error("a step needs an id.")
            ids = [step.id, *(each.id for each in step.inner if isinstance(step, ParallelStep))]
            for id_ in ids:
                if id_ in seen:
                    raise node.at("id").error(f'repeated step id "{id_}". Give each step its own.')
                seen.add(id_)
                after = after.after(id_)
            if step.condition is not None:
                before.check(as_template(step.condition), node.at("if"))
            self._step(step, node, before)
        return after

    def _step(self, step: Step, node: Node, scope: TemplateScope) -> None:
        if isinstance(step, WorkingStep):
            self._failure_policy(step, node)
        match step:
            case EffectStep():
                for key in ("effect", "check", "undo"):
                    _command(getattr(step, key), node, scope, key)
                scope.check(step.stdin, node.at("stdin"))
            case AgentStep():
                self._agent(step, node, scope)
            case RunStep():
                _command(step.run, node, scope)
                _command(step.fallback, node, scope, "fallback")
                scope.check(step.stdin, node.at("stdin"))
            case ApproveStep():
                scope.check(step.approve, node.at("approve"))
            case FromForgeStep():
                scope.check(step.from_forge, node.at("from_forge"))
            case ToForgeStep():
                scope.check(step.to_forge, node.at("to_forge"))
                scope.check(step.spec, node.at("spec"))
            case WriteStep():
                scope.check(step.write, node.at("write"))
                scope.check(step.text, node.at("text"))
            case TasksStep():
                if "task" in scope.names:
                    raise node.error("a task can't contain tasks of its own. Move this step out of `each`.")
                for text in templates_in(node.at("tasks")):
                    scope.check(str(text.value), text)
                check_known("role", step.mend, self.roles, node.at("mend"))
                self._steps(step.each, node.at("each"), scope.adding("task"))
            case CallStep():
                self._call(step, node, scope)
            case ForEachStep():
                if isinstance(step.for_each, str):
                    scope.check(step.for_each, node.at("for_each"))
                self._steps(step.steps, node.at("steps"), scope.adding("item", "index"))
            case ParallelStep():
                self._steps(step.parallel, node.at("parallel"), scope, in_order=False)

    def _failure_policy(self, step: WorkingStep, node: Node) -> None:
        """Checks the step's `require`, `on_failure` and `fallback`."""
        if not isinstance(step, AgentStep) and (step.require.sources or step.require.confidence is not None):
            raise node.at("require").error(
                "only an agent's result has a confidence and sources. Remove them here."
            )
        if not isinstance(step, AgentStep | RunStep):
            if step.on_failure in (Policy.FALLBACK, Policy.LAST_GOOD):
                raise node.at("on_failure").error(
                    "nothing can stand in for an effect. Use fail, ask or skip."
                )
            return
        if isinstance(step, AgentStep):
            check_known("role", step.agent, self.roles, node.at("agent"))
            role = self.roles[step.agent]
            if step.fallback:
                check_fallback_role(role, step.fallback, self.roles, node.at("fallback"))
            if (step.on_failure or role.policy) is Policy.LAST_GOOD and (role.is_author or step.save):
                raise node.error(
                    f'"{step.id}" changes files, and an old result would bring none. '
                    'Choose another "on_failure".'
                )
            # The role's own policy was checked with the role.
            if step.on_failure is role.on_failure and not step.fallback:
                return
        if fault := policy_fault(step.on_failure, bool(step.fallback), step.max_age_s):
            raise node.at("on_failure").error(f"{fault}.")

    def _agent(self, step: AgentStep, node: Node, scope: TemplateScope) -> None:
        contract = self.roles[step.agent].contract or Contract.WORK
        scope.check(step.prompt, node.at("prompt"))
        scope.check(step.save, node.at("save"))
        if step.save and contract in (Contract.WORK, Contract.REVIEW):
            raise node.at("save").error(
                f'"{step.agent}" has the contract "{contract}", so it gives no text to save.'
            )
        for index, check in enumerate(step.until):
            if isinstance(check, CoversCheck) and contract != Contract.PLAN:
                raise node.at("until", index).error(f'"covers" checks a plan, and "{step.agent}" makes none.')
            self._check(check, node.at("until", index), scope)

    def _call(self, step: CallStep, node: Node, scope: TemplateScope) -> None:
        check_known("workflow", step.workflow, self.sources, node.at("workflow"))
        if step.workflow in self._being_read:
            raise node.at("workflow").error(
                f"it calls itself: {' -> '.join([*self._being_read, step.workflow])}. "
                "Remove one of these `workflow` steps."
            )
        called = self.read(step.workflow)
        if "task" in scope.names and self._has_tasks(called):
            raise node.error(f'a task can\'t contain tasks of its own, and "{step.workflow}" has some.')
        scope.check(step.input, node.at("input"))
        for name, value in step.given.items():
            check_known("input", name, called.inputs, node.at("with", name))
            if isinstance(value, str):
                scope.check(value, node.at("with", name))
        # Only values that are not templates can be checked before a run.
        fixed = {name: value for name, value in step.given.items() if "{" not in str(value)}
        known = {
            name: each for name, each in called.inputs.items() if name in fixed or name not in step.given
        }
        with _pointing_at(node):
            bind(step.workflow, known, fixed)

    def _has_tasks(self, workflow: Workflow) -> bool:
        own = any(isinstance(step, TasksStep) for step in walk(workflow.steps))
        return own or any(self._has_tasks(self.workflows[name]) for name in workflow.calls)

    def _check(self, check: Check, node: Node, scope: TemplateScope) -> None:
        match check:
            case GateCheck() if not check.is_pattern:
                check_known("gate", check.gate, [gate.name for gate in self.settings.gates], node.at("gate"))
            case RunCheck():
                _command(check.run, node, scope)
                scope.adding("result", "changed").check(check.stdin, node.at("stdin"))
            case AgentCheck():
                check_reviewer(check.agent, self.roles, node.at("agent"))
                scope.check(check.since or "", node.at("since"))
            case ApproveCheck():
                scope.adding("result", "changed").check(check.approve, node.at("approve"))
            case CoversCheck():
                scope.check(check.covers, node.at("covers"))
        if not isinstance(check, str) and check.mend is not None:
            check_known("role", check.mend, self.roles, node.at("mend"))


@contextmanager
def _pointing_at(node: Node) -> Iterator[None]:
    """Gives any `BadInput` raised inside the file and line of this node."""
    try:
        yield
    except BadInput as error:
        raise node.error(str(error)) from None


def _command(command: Command | None, node: Node, scope: TemplateScope, key: str = "run") -> None:
    check_command(command, key, node)
    if isinstance(command, list):
        for index, word in enumerate(command):
            scope.check(word, node.at(key, index))
