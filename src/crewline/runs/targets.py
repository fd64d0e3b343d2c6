"""Finds a run's forge, and checks what can be checked there before anything starts."""

from crewline.git.repository import Repository
from crewline.model.crew import Crew
from crewline.model.errors import BadInput, Fault
from crewline.model.forge import Target
from crewline.model.syntax.templates import BadTemplate, as_template, is_true, names, render
from crewline.model.workflow import FromForgeStep, TasksStep, ToForgeStep, Workflow, walk


def uses_forge(crew: Crew) -> bool:
    return any(
        workflow.pull_request
        or any(
            isinstance(step, FromForgeStep | ToForgeStep)
            or (isinstance(step, TasksStep) and step.land != "branch")
            for step in walk(workflow.steps)
        )
        for workflow in crew.workflows.values()
    )


def find_target(
    repo: Repository, crew: Crew, workflow: Workflow, values: dict[str, object], with_pull: bool
) -> tuple[Target, str | None]:
    """Also gives the commit to start from, where a pull request decides that."""
    try:
        return _find(repo, crew, workflow, values, with_pull)
    except (Fault, BadTemplate) as error:
        raise BadInput(str(error)) from None


def _find(
    repo: Repository, crew: Crew, workflow: Workflow, values: dict[str, object], with_pull: bool
) -> tuple[Target, str | None]:
    from crewline.forges.link import Link
    from crewline.forges.locate import locate
    from crewline.forges.reading import number_in, read_issues, read_reviews
    from crewline.forges.table import connect

    place = locate(repo, crew.settings.forge)
    about = connect(place).about()
    if not about.can_push:
        raise BadInput(f"the forge's token may not push to {place.repo}. Give it write access.")
    steps = [step for each in crew.workflows.values() for step in walk(each.steps)]
    if not about.has_issues and any(isinstance(step, ToForgeStep) for step in steps):
        raise BadInput(f"{place.repo} has its issues turned off, and this workflow needs them.")
    ends_with_pull = with_pull or workflow.pull_request == "open"
    target = Target(place=place, default_branch=about.default_branch, ends_with_pull=ends_with_pull)
    link = Link.open(repo, crew.settings.forge, target)
    if workflow.pull_request != "revise":
        for step in workflow.steps:
            if isinstance(step, FromForgeStep) and _is_certain(step, values):
                read_issues(link, number_in(render(step.from_forge, values)))
        return target, None
    pull = link.forge.pull(number_in(str(values["input"])))
    if not pull.is_open or pull.is_fork or pull.branch == about.default_branch:
        name = f"{link.forge.pull_sign}{pull.number}"
        raise BadInput(f"{name} must be open, and come from a branch of {place.repo} other than its default.")
    read_reviews(link, pull.number)
    return target.model_copy(update={"revises": pull.number, "branch": pull.branch}), link.remote.fetch(
        pull.branch, "pulls"
    )


def _is_certain(step: FromForgeStep, values: dict[str, object]) -> bool:
    condition = as_template(step.condition or "true")
    return names(step.from_forge + condition) <= values.keys() and is_true(condition, values)
