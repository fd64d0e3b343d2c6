"""`crewline check`: whether a crew is ready for production. No agent or command is started."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from crewline.crew.checks import unknown
from crewline.crew.layers import Folder, folders, layered
from crewline.crew.load import load_crew
from crewline.model.base import Command
from crewline.model.checks import RunCheck
from crewline.model.crew import Crew
from crewline.model.errors import BadInput
from crewline.model.role import Layer
from crewline.model.syntax.templates import names
from crewline.model.workflow import AgentStep, EffectStep, RunStep, Step, Workflow, walk
from crewline.setup.check_handoffs import HandoffTrial, try_boundary

_INTERPRETER = re.compile(r"(?:ba|da|z|k|fi)?sh|python[\d.]*|node|perl|ruby")
_SCRIPT_FOLLOWS = re.compile(r"-[a-z]*[ce]|--eval")
_UNTRUSTED_NAMES = {"steps", "result", "changed", "item", "task", "input", "inputs"}


@dataclass(frozen=True)
class Flaw:
    kind: str
    where: str
    text: str


@dataclass
class Readiness:
    workflows: list[str]
    problems: list[Flaw] = field(default_factory=list)
    notes: list[Flaw] = field(default_factory=list)
    handoffs: list[HandoffTrial] = field(default_factory=list)

    def add(self, flaw: Flaw, *, is_note: bool = False) -> None:
        target = self.notes if is_note else self.problems
        if flaw not in self.problems and flaw not in target:
            target.append(flaw)


def check_crew(root: Path, only: str | None, package: str = "") -> Readiness:
    sources = layered(folders(root, package), Folder.workflows)
    if only is not None and only not in sources:
        raise BadInput(unknown("workflow", only, sources))
    own_workflows = [name for name, source in sources.items() if source.layer is not Layer.BUILTIN]
    readiness = Readiness([only] if only else sorted(own_workflows or sources))
    seen: set[str] = set()
    for name in readiness.workflows:
        try:
            # One at a time, so that an error in one hides none in the next.
            crew = load_crew(root, name, package)
        except BadInput as error:
            readiness.add(Flaw("reference", "", str(error)))
            continue
        for flaw in _missing_keys(crew, name):
            readiness.add(flaw, is_note=name not in own_workflows)
        for reached in sorted(crew.workflows.keys() - seen):
            seen.add(reached)
            _check_steps(readiness, crew, reached, root, is_own=reached in own_workflows)
    return readiness


def _missing_keys(crew: Crew, name: str) -> Iterator[Flaw]:
    """The keys that a workflow and its roles should set for production: an owner, a purpose, limits."""
    workflow, limits = crew.workflows[name], crew.settings.limits
    roles = sorted(
        {role for each in crew.workflows.values() for role in each.roles(crew.settings.reviewers())}
    )
    missing = [key for key in ("owner", "purpose", "success", "deadline_s") if not getattr(workflow, key)]
    has_budget = any(
        each is not None for each in (workflow.budget_usd, limits.budget_usd, limits.budget_tokens)
    )
    if roles and not has_budget:
        missing.append("budget_usd")
    if missing:
        yield Flaw("missing", f"workflow {name}", f"add these keys to the workflow: {', '.join(missing)}.")
    for role in (crew.roles[each] for each in roles):
        if role.timeout_s is None and "timeout_s" not in limits.model_fields_set:
            text = "no timeout_s. Set it in the role, or under `limits` in the settings."
            yield Flaw("missing", f"role {role.name}", text)
        if role.max_cost_usd is None and not has_budget:
            text = "no cost limit. Set max_cost_usd in the role, or budget_usd in the workflow."
            yield Flaw("missing", f"role {role.name}", text)


def _check_steps(readiness: Readiness, crew: Crew, name: str, root: Path, *, is_own: bool) -> None:
    workflow = crew.workflows[name]
    for flaw in _unknown_servers(crew, workflow):
        readiness.add(flaw)
    for step in walk(workflow.steps):
        where = f"workflow {name}, step {step.id}"
        for script in filter(None, map(_templated_script, _commands(step))):
            text = (
                f"text from an agent or an input becomes code in {script!r:.80}. "
                "Pass it as a separate argument, or on stdin."
            )
            readiness.add(Flaw("injection", where, text))
        if isinstance(step, EffectStep):
            for program in filter(None, (_missing_program(each, root) for each in _commands(step))):
                readiness.add(Flaw("reference", where, f'the program "{program}" was not found.'))
            if step.check is None:
                text = "no check, so after a crash you must say whether the effect happened. Add `check`."
                readiness.add(Flaw("missing", where, text), is_note=not is_own)
            if step.undo is None:
                text = "no undo, so the effect stays if the run fails later. Add `undo`."
                readiness.add(Flaw("missing", where, text), is_note=not is_own or step.reversible)
        if isinstance(step, AgentStep):
            for trial in try_boundary(crew, name, step):
                readiness.handoffs.append(trial)
                if not trial.held:
                    readiness.add(Flaw("handoff", where, trial.detail))


def _unknown_servers(crew: Crew, workflow: Workflow) -> Iterator[Flaw]:
    for role in sorted(workflow.roles(crew.settings.reviewers())):
        for server in crew.roles[role].mcp_servers:
            if server not in (known := crew.settings.mcp_servers):
                yield Flaw("reference", f"role {role}", unknown("MCP server", server, known))


def _commands(step: Step) -> list[Command]:
    match step:
        case EffectStep():
            return [each for each in (step.effect, step.check, step.undo) if each]
        case RunStep():
            return [each for each in (step.run, step.fallback) if each]
        case AgentStep():
            return [check.run for check in step.until if isinstance(check, RunCheck)]
    return []


def _templated_script(command: Command) -> str | None:
    """The script that a command gives an interpreter, if a template puts untrusted text into it."""
    words = [] if isinstance(command, str) else command
    for index, word in enumerate(words):
        if _INTERPRETER.fullmatch(PurePath(word).name):
            rest = words[index + 1 :]
            flag = next((at for at, each in enumerate(rest) if _SCRIPT_FOLLOWS.fullmatch(each)), len(rest))
            script = next((each for each in rest[flag:] if not each.startswith("-")), "")
            if names(script) & _UNTRUSTED_NAMES:
                return script
    return None


def _missing_program(command: Command, root: Path) -> str | None:
    """The command's program, if it can't be found.

    Only lists are examined, since text for the shell may begin with one of the shell's own words.
    """
    if isinstance(command, str) or "{" in (program := command[0]):
        return None
    return None if shutil.which(root / program if "/" in program else program) else program
