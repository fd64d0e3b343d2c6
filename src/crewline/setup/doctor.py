"""`crewline doctor`: finds what would stop a run."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from crewline.crew.load import load_crew
from crewline.forges.ci_start import Start
from crewline.forges.locate import locate
from crewline.forges.table import connect
from crewline.forges.tokens import NoToken
from crewline.git import commits
from crewline.model.crew import Crew
from crewline.model.errors import BadInput, CrewlineError
from crewline.model.forge import ForgeSettings, Target
from crewline.model.habits import branch_values
from crewline.model.notify import urls_in
from crewline.model.settings import SandboxMode
from crewline.model.syntax.templates import BadTemplate, render
from crewline.model.text import some, typed
from crewline.reports.wording import money
from crewline.runs import preflight
from crewline.runs.naming import Wish, check_folder
from crewline.runs.notify_urls import check_notify
from crewline.runs.preflight_forge import SOME_RUN, ci_outlook, ci_warnings
from crewline.runs.project import Project
from crewline.runs.recipe import recipe_for
from crewline.runs.targets import target_of
from crewline.sandbox.table import system_sandbox
from crewline.setup.trials import try_call, try_sandbox


class Health(StrEnum):
    OK = "ok"
    NOTE = "note"
    PROBLEM = "problem"


@dataclass(frozen=True)
class Diagnosis:
    health: Health
    topic: str
    text: str


def examine(live: bool) -> Iterator[Diagnosis]:
    topic = "repository"
    try:
        project = Project.at()
        head = project.repo.resolve("HEAD")
        preflight.check_repository(project.repo, head)
        yield Diagnosis(Health.OK, topic, f"{project.repo.root}, with {project.repo.require_recent_git()}")
        topic = "crew"
        crew = load_crew(project.repo.root, package=project.package)
        preflight.check_package(project.repo, head, crew.package)
        if crew.package:
            yield Diagnosis(Health.OK, topic, f"using the settings of the package {crew.package}")
        check_folder(project, crew.settings.git.branch.partition("{")[0])
        yield Diagnosis(Health.OK, topic, f"{len(crew.roles)} roles; workflows: {some(list(crew.workflows))}")
    except CrewlineError as error:
        yield Diagnosis(Health.PROBLEM, topic, str(error))
        return
    for topic, observe in (_TOPICS | ({"live call": _live} if live else {})).items():
        try:
            yield from (Diagnosis(health, topic, text) for health, text in observe(project, crew))
        except (CrewlineError, OSError) as error:
            yield Diagnosis(Health.PROBLEM, topic, str(error))


_Observations = Iterator[tuple[Health, str]]


def _backends(_: Project, crew: Crew) -> _Observations:
    warnings = preflight.check_backends(crew, crew.roles, crew.settings.tiers)
    yield Health.OK, f"{crew.settings.backend} is installed"
    yield from ((Health.NOTE, warning) for warning in warnings)


def _workspaces(project: Project, crew: Crew) -> _Observations:
    recipe = recipe_for(project.repo, "HEAD", crew.settings)
    yield Health.OK, f"kept in {project.repo.state}"
    if recipe.setup:
        yield Health.OK, f"setup: {typed(recipe.setup)}"
    if recipe.readable:
        yield Health.OK, f"visible in the sandbox, read-only, from your checkout: {some(recipe.readable)}"
    for glob in recipe.carry:
        if not any(project.repo.root.glob(glob)):
            yield Health.NOTE, f'carry: "{glob}" matches no file in your checkout.'


def _gates(_: Project, crew: Crew) -> _Observations:
    yield from ((Health.OK, f"{gate.name}: {gate.command_from_top}") for gate in crew.settings.gates)
    if not crew.settings.gates:
        yield Health.NOTE, "none, so no test checks the work. Add `gates` to .ai/crewline.yaml."


def _sandbox(project: Project, crew: Crew) -> _Observations:
    if warnings := preflight.check_sandbox(crew.settings):
        yield from ((Health.NOTE, warning) for warning in warnings)
    elif crew.settings.sandbox is SandboxMode.NONE:
        yield Health.NOTE, "`sandbox: none` is set, so agents and gates run with all of your permissions."
    else:
        yield _trial_job(project, crew)


def _trial_job(project: Project, crew: Crew) -> tuple[Health, str]:
    name = system_sandbox(crew.settings.network).name
    if problem := try_sandbox(project.local(), crew.settings):
        advice = (
            "Please report this bug, with the output of `crewline doctor --report`. "
            "To work without a sandbox, set `sandbox: none`."
        )
        return Health.PROBLEM, f"{name} starts, but {problem}\n{advice}"
    return Health.OK, f"agents and gates run inside {name}, and a trial job passed there"


def _notify(project: Project, crew: Crew) -> _Observations:
    if urls_in(crew.settings.notify):
        warnings = check_notify(project.repo, crew.settings, crew.package)
        yield Health.OK, "each URL is valid. No notification was sent."
        yield from ((Health.NOTE, warning) for warning in warnings)


def _signing(project: Project, _: Crew) -> _Observations:
    if commits.must_sign(project.repo):
        asyncio.run(commits.signed_commit(project.repo, "HEAD^{tree}", "HEAD", "A test of signing"))
        yield Health.OK, "a test commit was signed"


def _forge(project: Project, crew: Crew) -> _Observations:
    settings = crew.settings.forge
    try:
        place = locate(project.repo, settings)
        forge = connect(place)
    except BadInput as error:
        if settings != ForgeSettings() and not isinstance(error, NoToken):
            raise
        yield Health.NOTE, f"needed only for issues and pull requests: {error}"
        return
    name = f"{place.url}/{place.repo}"
    about = forge.about()
    target = target_of(place, about, settings)
    if target.upstream:
        yield Health.OK, f"{place.repo} is a fork. A run's pull request goes to {target.upstream.repo}"
    if lacking := forge.lacking_rights():
        yield from ((Health.PROBLEM, f"{name}: {each.advice}") for each in lacking)
    else:
        # A token may have fewer permissions than its owner, and only a request shows that.
        forge.pulls(about.default_branch)
        if about.has_issues:
            forge.issues("crewline")
        yield Health.OK, f"{name}: the token's owner may push, and no missing permission was found"
    if not (about.has_issues or target.upstream):
        yield Health.NOTE, f"issues are turned off in {name}. Only the prd workflow needs them."
    yield from _ci(project, crew, target)


def _ci(project: Project, crew: Crew, target: Target) -> _Observations:
    settings = crew.settings
    values = branch_values("a feature", SOME_RUN, "prd", date.today().isoformat())
    try:
        wish = Wish(render(settings.git.branch, values).strip())
    except BadTemplate as error:
        raise BadInput(f"git.branch in the settings: {error}") from None
    found = ci_outlook(project.repo, project.repo.resolve("HEAD"), settings, target, wish)
    if "*" in settings.forge.ignore_checks:
        yield Health.NOTE, '`forge.ignore_checks` has "*", so tasks wait only for required checks.'
    elif found.start is Start.STARTS:
        yield Health.OK, "CI is set up, and should start for tasks' pull requests"
        for advice in found.advice:
            yield Health.NOTE, f"one CI file skips tasks' pull requests. To change that, edit {advice}"
    yield from ((Health.NOTE, warning) for warning in ci_warnings(found, settings))


def _database(project: Project, crew: Crew) -> _Observations:
    if project.is_shared:
        from crewline.journal.roster import Roster  # it needs the extra `workers`

        workers = Roster(project.postgres).alive()
        yield Health.OK, project.postgres.name
        yield from (
            (Health.NOTE, each) for each in preflight.check_sharing(project.repo, "HEAD", crew.settings)
        )
        if workers:
            yield Health.OK, f"workers: {some(workers, 20)}"
        else:
            yield Health.NOTE, "no worker is running. Start one in a clone: crewline worker"


def _live(project: Project, crew: Crew) -> _Observations:
    outcome = try_call(project.local(), crew)
    if outcome.failure:
        yield Health.PROBLEM, f"{outcome.failure.kind}: {outcome.failure.message}"
    else:
        usage = outcome.usage
        yield Health.OK, f"the agent answered, using {usage.tokens} tokens {money(usage.cost_usd)}"


_TOPICS: dict[str, Callable[[Project, Crew], _Observations]] = {
    "backend": _backends,
    "workspaces": _workspaces,
    "gates": _gates,
    "sandbox": _sandbox,
    "notify": _notify,
    "signing": _signing,
    "forge": _forge,
    "database": _database,
}
