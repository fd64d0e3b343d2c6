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
    """Standing instructions for roles, each a Markdown file in `.ai/rules/`.

    A rule's name is its path without the suffix, such as `style` or `api/errors`. A role gets all of your
    rules unless it lists its own in `rules`. A built-in rule goes only to the roles that name it.

    In a rule's front matter, `paths` names the files that the rule is about. Only `crewline sync` uses that;
    in a run, a role gets the rule whichever files it changes.
    """
    rule_paths: dict[str, list[str]] = {}
    """By rule, the globs of the files that it is about, if it names any."""
    commands: dict[str, SlashCommand] = {}
    starter_rules: list[str] = []
    """The built-in rules that no layer replaces. A role gets them only by name."""
    own_workflows: list[str] = []
    """The workflows that the user or the project adds or replaces."""
    templates: dict[str, str] = {}
    """The forms that documents follow, each a Markdown file in `.ai/templates/`."""
    contracts: dict[str, dict[str, JsonValue]] = {}
    """Contracts of your own, each a JSON Schema in `.ai/contracts/NAME.json`.

    Give a role `contract: NAME`. The role is shown the schema, and later steps can read its result's fields.
    A `$ref` must stay inside the file.
    """
    memory: str = ""
    package: str = ""
    """The folder of the package that the crew is for. Empty for the whole repository."""
    gates_detected: bool = False
    """No settings file names the gates, so nobody has chosen or tried them."""

    @property
    def settings_file(self) -> str:
        """The path of the settings file that overrides all others."""
        return from_top(self.package, ".ai/crewline.yaml")

    @field_validator("settings")
    @classmethod
    def _without_urls(cls, settings: Settings) -> Settings:
        """Remove the notify URLs, which contain tokens, since a crew is stored and sent to workers."""
        return settings.model_copy(update={"notify": URLS_KEPT_OUT}) if urls_in(settings.notify) else settings

    @property
    def minds_freshness(self) -> bool:
        """Whether any step limits the age of the results that it reads."""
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
        """Whether any of the steps can change files."""
        return any(
            isinstance(step, WriteStep | TasksStep)
            or (isinstance(step, CallStep) and self.writes(self.workflows[step.workflow].steps))
            or (isinstance(step, AgentStep) and (bool(step.save) or self.roles[step.agent].is_author))
            for step in walk(steps)
        )

    def only_interviews(self, step: Step) -> bool:
        """Whether the step is an interview that changes no file and has no check."""
        if isinstance(step, CallStep):
            return all(map(self.only_interviews, self.workflows[step.workflow].steps))
        if not isinstance(step, AgentStep) or step.until or step.fallback or self.writes([step]):
            return False
        return self.roles[step.agent].contract == Contract.INTERVIEW

    def has_author(self, steps: Sequence[Step]) -> bool:
        """Whether the steps include a role to whom a rejection could go back."""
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
