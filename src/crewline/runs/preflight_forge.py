"""What must hold on the forge before any agent starts: the token's rights, and CI for the tasks."""

import re

from crewline.forges.ci_files import Outlook, outlook
from crewline.forges.ci_start import Proposal, Start
from crewline.forges.protocol import Forge
from crewline.forges.table import connect
from crewline.git.repository import Repository
from crewline.model.crew import Crew
from crewline.model.errors import BadInput, Fault
from crewline.model.forge import Target
from crewline.model.frozen import Frozen
from crewline.model.settings import Settings
from crewline.model.workflow import Autonomy, FromForgeStep, Step, TasksStep, ToForgeStep, walk
from crewline.runs.habits import wish_of
from crewline.runs.naming import Wish
from crewline.runs.order import Order

SOME_RUN = "7f3kq"
"""Stands for the id, which a run gets only when it is recorded."""
_OF_ISSUES = re.compile(r"\bissues?\b", re.IGNORECASE)
_OF_CI = re.compile(r"\b(checks?|actions|statuses|pipelines?|workflow runs)\b", re.IGNORECASE)
_OF_ALL = re.compile(r"\b(push|contents|api)\b|\b(pull|merge) requests\b|:repository", re.IGNORECASE)


def check_forge(repo: Repository, base: str, frozen: Frozen, order: Order) -> list[str]:
    """Raises `BadInput`, or gives warnings."""
    crew, target = frozen.crew, frozen.target
    if not target or crew.workflows[order.workflow].autonomy is Autonomy.SHADOW:
        return []
    try:
        lacking = _lacking_for(connect(target.place), crew, target)
    except Fault as fault:
        raise BadInput(str(fault)) from None
    if lacking:
        raise BadInput("\n".join([f"the forge's token can't do this run on {target.place.repo}.", *lacking]))
    if not _waits_for_ci(crew):
        return []
    wish = Wish(target.branch, is_exact=True) if target.branch else wish_of(order, frozen, SOME_RUN)
    return ci_warnings(ci_outlook(repo, base, crew.settings, target, wish), crew.settings)


def _steps(crew: Crew) -> list[Step]:
    return [step for workflow in crew.workflows.values() for step in walk(workflow.steps)]


def _waits_for_ci(crew: Crew) -> bool:
    return any(isinstance(step, TasksStep) and step.land != "branch" for step in _steps(crew))


def _lacking_for(forge: Forge, crew: Crew, target: Target) -> list[str]:
    """A right is told by the sentence that names it. One that can't be placed is needed."""
    has_issues = target.revises or any(isinstance(step, FromForgeStep | ToForgeStep) for step in _steps(crew))
    unused = [*([] if has_issues else [_OF_ISSUES]), *([] if _waits_for_ci(crew) else [_OF_CI])]
    return [
        sentence
        for sentence in forge.lacking_rights()
        if _OF_ALL.search(sentence) or not any(words.search(sentence) for words in unused)
    ]


def ci_outlook(repo: Repository, base: str, settings: Settings, target: Target, wish: Wish) -> Outlook:
    prefix = None if wish.is_exact else settings.git.branch.partition("{")[0].strip()
    proposal = Proposal(f"{wish.name}-task-0a1b", wish.name, target.default_branch, prefix)
    return outlook(repo, base, target.place.kind, proposal)


def ci_warnings(found: Outlook, settings: Settings) -> list[str]:
    """Never a refusal: a third party may send checks that no file shows."""
    forge = settings.forge
    if found.start is not Start.FILTERED or "*" in forge.ignore_checks:
        return []
    without = '`ignore_checks: ["*"]`' + (" and `no_ci: merge`" if forge.no_ci == "ask" else "")
    lines = [
        "CI won't start for the tasks' pull requests, which go into the run's branch. "
        "Unless another service sends a check, each task will wait for one and then ask you.",
        *(f"  {each}" for each in found.advice),
        f"Commit that and start again. Or, to merge on the local proof alone, set {without} under `forge`.",
    ]
    return ["\n".join(lines)]
