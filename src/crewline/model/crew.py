"""A crew with its layers already merged."""

from collections.abc import Sequence

from pydantic import JsonValue, field_validator

from crewline.model.acp_agents import ACP_AGENTS
from crewline.model.base import Record
from crewline.model.command import SlashCommand
from crewline.model.contracts import Contract
from crewline.model.errors import BadInput, suggestion
from crewline.model.notify import URLS_KEPT_OUT, urls_in
from crewline.model.packages import from_top
from crewline.model.role import Role
from crewline.model.settings import BackendKind, BackendSettings, Settings
from crewline.model.workflow import (
    AgentStep,
    CallStep,
    Step,
    TasksStep,
    Workflow,
    WorkingStep,
    WriteStep,
    walk,
)

AGENT_CLIS = (BackendKind.CLAUDE, BackendKind.CODEX, BackendKind.OPENCODE)


class Crew(Record):
    settings: Settings
    roles: dict[str, Role]
    workflows: dict[str, Workflow]
    rules: dict[str, str] = {}
    rule_paths: dict[str, list[str]] = {}
    """The globs of those rules that are about some files only."""
    commands: dict[str, SlashCommand] = {}
    starter_rules: list[str] = []
    """The built-in ones that no layer replaces. A role gets them only by name."""
    own_workflows: list[str] = []
    """Those that a layer adds or replaces."""
    templates: dict[str, str] = {}
    contracts: dict[str, dict[str, JsonValue]] = {}
    """The user's own, as JSON Schemas."""
    memory: str = ""
    package: str = ""
    """The folder of the package that it is for. Empty for the whole repository."""
    gates_detected: bool = False
    """No file names the gates, so nobody has chosen or tried them."""

    @property
    def settings_file(self) -> str:
        """The one that has the last word."""
        return from_top(self.package, ".ai/crewline.yaml")

    @field_validator("settings")
    @classmethod
    def _without_urls(cls, settings: Settings) -> Settings:
        """A crew is stored and sent to workers. Whoever notifies reads the URLs from the files."""
        return settings.model_copy(update={"notify": URLS_KEPT_OUT}) if urls_in(settings.notify) else settings

    @property
    def minds_freshness(self) -> bool:
        steps = (step for workflow in self.workflows.values() for step in walk(workflow.steps))
        return any(isinstance(step, WorkingStep) and step.require.fresh_s for step in steps)

    @property
    def mender(self) -> Role | None:
        """The role that settles conflicts outside a task: the last task list's, or else the developer."""
        steps = (step for workflow in self.workflows.values() for step in walk(workflow.steps))
        names = ["developer", *(step.mend for step in steps if isinstance(step, TasksStep))]
        return self.roles.get(names[-1])

    def rules_of(self, role: Role) -> dict[str, str]:
        wanted = role.rules or ["*"]
        own = self.rules.keys() - set(self.starter_rules) if "*" in wanted else set()
        return {name: text for name, text in self.rules.items() if name in wanted or name in own}

    def vars_of(self, workflow: str) -> dict[str, JsonValue]:
        return {
            name: self.settings.vars.get(name, usual) for name, usual in self.workflows[workflow].vars.items()
        }

    def writes(self, steps: Sequence[Step]) -> bool:
        """Whether they can change files."""
        return any(
            isinstance(step, WriteStep | TasksStep)
            or (isinstance(step, CallStep) and self.writes(self.workflows[step.workflow].steps))
            or (isinstance(step, AgentStep) and (bool(step.save) or self.roles[step.agent].is_author))
            for step in walk(steps)
        )

    def only_interviews(self, step: Step) -> bool:
        """Whether it is an interview that changes no file and has no check."""
        if isinstance(step, CallStep):
            return all(map(self.only_interviews, self.workflows[step.workflow].steps))
        if not isinstance(step, AgentStep) or step.until or step.fallback or self.writes([step]):
            return False
        return self.roles[step.agent].contract == Contract.INTERVIEW

    def has_author(self, steps: Sequence[Step]) -> bool:
        """Whether a role works in them, to whom a rejection could go back."""
        return any(
            isinstance(step, AgentStep | TasksStep)
            or (isinstance(step, CallStep) and self.has_author(self.workflows[step.workflow].steps))
            for step in walk(steps)
        )

    def backend(self, name: str | None) -> BackendSettings:
        known = {kind.value: BackendSettings(kind=kind) for kind in AGENT_CLIS}
        for each, agent in ACP_AGENTS.items():
            known[each] = BackendSettings(kind=BackendKind.ACP, run=list(agent.run))
        known |= self.settings.backends
        if name is None:
            raise BadInput(
                "no agent CLI was found on PATH. Install claude, codex or opencode, "
                "or set `backend` in .ai/crewline.yaml."
            )
        if name not in known:
            raise BadInput(f'unknown backend "{name}".{suggestion(name, known)}')
        return known[name]
