"""Finds a run's forge, and checks what can be checked there before anything starts."""

from typing import TYPE_CHECKING, NamedTuple

from crewline.git.repository import Repository
from crewline.model.crew import Crew
from crewline.model.errors import BadInput, Fault
from crewline.model.forge import ForgeSettings, Place, Target
from crewline.model.syntax.templates import BadTemplate, as_template, is_true, names, render
from crewline.model.workflow import FromForgeStep, TasksStep, ToForgeStep, Workflow, walk
from crewline.runs.crew_needs import all_steps
from crewline.runs.order import Order

if TYPE_CHECKING:
    from crewline.forges.link import Link
    from crewline.forges.protocol import About


class FoundTarget(NamedTuple):
    target: Target
    start: str | None
    """The commit to start from, where a pull request decides that."""
    warnings: list[str]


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
    repo: Repository, crew: Crew, workflow: Workflow, values: dict[str, object], order: Order
) -> FoundTarget:
    """The repository and branches on the forge that the run works with. Checks that they can be used."""
    from crewline.forges.link import Link
    from crewline.forges.reading import number_in, read_issues

    try:
        ends_with_pull = order.pull or workflow.pull_request == "open"
        target = _places(repo, crew).model_copy(
            update={"ends_with_pull": ends_with_pull, "is_draft": order.draft}
        )
        link = Link.open(repo, crew.settings.forge, target)
        if workflow.pull_request == "revise":
            return _to_revise(link, target, number_in(str(values["input"])))
        for step in workflow.steps:
            if isinstance(step, FromForgeStep) and _is_certain(step, values):
                read_issues(link, number_in(render(step.from_forge, values)))
        return _with_base(repo, link, target, order.base) if ends_with_pull else FoundTarget(target, None, [])
    except (Fault, BadTemplate) as error:
        raise BadInput(str(error)) from None


def _places(repo: Repository, crew: Crew) -> Target:
    from crewline.forges.locate import locate
    from crewline.forges.table import connect

    place = locate(repo, crew.settings.forge)
    about = connect(place).about()
    target = target_of(place, about, crew.settings.forge)
    writes_issues = any(isinstance(step, ToForgeStep) for step in all_steps(crew))
    if writes_issues and not (about.has_issues or target.upstream):
        hint = f" To use the issues of {about.parent}, set `forge.upstream: true`." if about.parent else ""
        raise BadInput(f"{place.repo} has its issues turned off, and this workflow needs them.{hint}")
    return target


def target_of(place: Place, about: "About", settings: ForgeSettings) -> Target:
    from crewline.forges.table import connect

    if not about.can_push:
        raise BadInput(
            f"the forge's token may not push to {place.repo}. Give it write access; "
            "or make the remote your fork, and set `forge.upstream: true`."
        )
    if settings.upstream:
        if not about.parent:
            raise BadInput(
                f"`forge.upstream` is set, but {place.repo} is not a fork. Point the remote at your fork."
            )
        upstream = place.model_copy(update={"repo": about.parent})
        return Target(place=place, upstream=upstream, default_branch=connect(upstream).about().default_branch)
    return Target(place=place, default_branch=about.default_branch)


def _to_revise(link: "Link", target: Target, number: int) -> FoundTarget:
    from crewline.forges.reading import read_reviews

    pull, ours = link.upstream.pull(number), target.place.repo
    is_from_ours = pull.head_repo.lower() == ours.lower() if target.upstream else not pull.is_fork
    defaults = [target.default_branch, *([link.forge.about().default_branch] if target.upstream else [])]
    if not (pull.is_open and is_from_ours) or pull.branch in defaults:
        name = f"{link.upstream.pull_sign}{number}"
        raise BadInput(
            f"{name} can't be revised. "
            f"It must be open, and come from a branch of {ours} other than the default one."
        )
    read_reviews(link, number)
    target = target.model_copy(update={"revises": number, "branch": pull.branch})
    return FoundTarget(target, link.remote.fetch(pull.branch, "pulls"), [])


def _with_base(repo: Repository, link: "Link", target: Target, base: str) -> FoundTarget:
    """Aim the run's pull request at the branch that `--base` names, if the forge has that branch."""
    names, default = _branch_names(repo, base), target.default_branch
    if names[:1] == [default]:
        return FoundTarget(target, None, [])
    there = link.upstream_remote.branches() if names else []
    if name := next((each for each in names if each in there), None):
        if base == "HEAD":
            warning = (
                f"the pull request goes into {default}. "
                f"To have it go into {name}, start the run with `--base {names[0]}`."
            )
            return FoundTarget(target, None, [warning])
        return FoundTarget(target.model_copy(update={"base_branch": name}), None, [])
    where = (target.upstream or target.place).repo
    warning = f"{base} is not a branch of {where}, so the pull request goes into {default}."
    return FoundTarget(target, None, [] if base == "HEAD" else [warning])


def _branch_names(repo: Repository, ref: str) -> list[str]:
    """What the forge may call `ref`: its own name, then that of the branch it tracks. Empty for a commit."""
    options = ("-q", "--verify", "--symbolic-full-name", "--end-of-options")
    full = repo.git.text("rev-parse", *options, ref, ok=None)
    if full.startswith("refs/remotes/"):
        return full.split("/", 3)[3:]
    if not full.startswith("refs/heads/"):
        return []
    name = full.removeprefix("refs/heads/")
    return [name, repo.config.get(f"branch.{name}.merge", name).removeprefix("refs/heads/")]


def _is_certain(step: FromForgeStep, values: dict[str, object]) -> bool:
    """Whether it is already known that the step will run, and which issue it will read."""
    condition = as_template(step.condition or "true")
    return names(step.from_forge + condition) <= values.keys() and is_true(condition, values)
