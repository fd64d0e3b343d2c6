"""The checks on the forge before any agent starts: the token's permissions, and CI for the tasks."""

from crewline.forges.ci_files import Outlook, outlook
from crewline.forges.ci_start import Start, TaskPull
from crewline.forges.protocol import Forge, ForgeError, Purpose
from crewline.forges.table import connect
from crewline.git.repository import Repository
from crewline.model.crew import Crew
from crewline.model.errors import BadInput, Fault
from crewline.model.forge import ForgeKind, Target
from crewline.model.frozen import Frozen
from crewline.model.policy import Autonomy
from crewline.model.settings import Settings
from crewline.model.workflow import FromForgeStep, TasksStep, ToForgeStep
from crewline.runs.crew_needs import all_steps
from crewline.runs.habits import wished_branch
from crewline.runs.naming import Wish
from crewline.runs.order import Order

SOME_RUN = "7f3kq"
"""A placeholder for the run's id, which exists only once the run is recorded."""


def check_forge(repo: Repository, base: str, frozen: Frozen, order: Order) -> list[str]:
    """Raises `BadInput`, or returns warnings."""
    crew, target = frozen.crew, frozen.target
    if not target or any(each.autonomy is Autonomy.SHADOW for each in crew.workflows.values()):
        return []
    try:
        warnings = _check_rights(crew, target)
    except Fault as fault:
        raise BadInput(str(fault)) from None
    if not _lands_by_pull(crew):
        return warnings
    wish = Wish(target.branch, is_exact=True) if target.branch else wished_branch(order, frozen, SOME_RUN)
    return warnings + ci_warnings(ci_outlook(repo, base, crew.settings, target, wish), crew.settings)


def _lands_by_pull(crew: Crew) -> bool:
    return any(isinstance(step, TasksStep) and step.land != "branch" for step in all_steps(crew))


def _check_rights(crew: Crew, target: Target) -> list[str]:
    """Check only the permissions that this run needs."""
    forge, by_pull = connect(target.place), _lands_by_pull(crew)
    has_issues = any(isinstance(step, FromForgeStep | ToForgeStep) for step in all_steps(crew))
    # To Gitea, a comment on a pull request is one on an issue.
    has_issues |= bool(target.revises) and target.place.kind is ForgeKind.GITEA
    is_needed = {
        Purpose.ANYTHING: True,
        Purpose.ISSUES: has_issues and not target.upstream,
        Purpose.PULLS: by_pull or (target.ends_with_pull and not target.upstream),
        Purpose.CI: by_pull and "*" not in crew.settings.forge.ignore_checks,
    }
    lacking = [each for each in forge.lacking_rights() if is_needed[each.use]]
    advice = [each.advice for each in lacking]
    if not lacking or (all(each.use is Purpose.CI for each in lacking) and _reads_checks(forge, target)):
        return advice
    raise BadInput(
        "\n".join(
            [f"the forge's token lacks permissions that this run needs on {target.place.repo}.", *advice]
        )
    )


def _reads_checks(forge: Forge, target: Target) -> bool:
    """Whether the token can read CI results. It may, through another permission than the one it lacks."""
    try:
        forge.checks(target.default_branch, 0)
    except ForgeError:
        return False
    return True


def ci_outlook(repo: Repository, base: str, settings: Settings, target: Target, wish: Wish) -> Outlook:
    prefix = None if wish.is_exact else settings.git.branch.partition("{")[0].strip()
    proposal = TaskPull(f"{wish.name}-task-0a1b", wish.name, target.default_branch, prefix)
    return outlook(repo, base, target.place.kind, proposal)


def ci_warnings(found: Outlook, settings: Settings) -> list[str]:
    """A warning if CI won't start for the tasks. No refusal: another service may still send checks."""
    forge = settings.forge
    if found.start is not Start.FILTERED or "*" in forge.ignore_checks:
        return []
    without = '`ignore_checks: ["*"]`' + (" and `no_ci: merge`" if forge.no_ci == "ask" else "")
    lines = [
        "CI won't start for the tasks' pull requests, which in `prd` go into the run's branch. "
        "Unless another service sends a check, each task will wait for one and then ask you.",
        *(f"  {each}" for each in found.advice),
        f"  Commit that. Or, to merge on the local proof alone, set {without} under `forge`.",
        "  A run that has already started won't see that commit. End it with `crewline cancel`, "
        "close any pull request that it has opened, and start a new run.",
    ]
    return ["\n".join(lines)]
