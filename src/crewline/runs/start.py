"""Checks and freezes a run. Nothing is recorded until all of its input has proved good."""

import os
import re
import secrets
import time
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from importlib.metadata import version
from pathlib import Path

from crewline.crew.layers import read_text
from crewline.crew.load import load_crew
from crewline.git.folder import snapshot
from crewline.git.repository import NoRepository
from crewline.model.base import Command
from crewline.model.crew import Crew
from crewline.model.errors import BadInput
from crewline.model.events import NO_GATE, RunStarted, TasksListed, Warned
from crewline.model.filetext import with_lf
from crewline.model.frozen import Frozen
from crewline.model.inputs import bind
from crewline.model.task import Task
from crewline.model.text import plain, some
from crewline.model.text_use import needs_text
from crewline.model.workflow import RunStep, Workflow, walk
from crewline.runs import preflight
from crewline.runs.exchanges import exchange_of
from crewline.runs.habits import check_subject, inputs_of, wish_of
from crewline.runs.hidden_tests import freeze_hidden_tests
from crewline.runs.known_tasks import chosen, known_tasks
from crewline.runs.naming import Wish, check_folder, check_name, default_name, one_at_a_time, record_run
from crewline.runs.notify_urls import check_notify
from crewline.runs.order import Order
from crewline.runs.project import Project
from crewline.runs.secrecy import freeze
from crewline.runs.standing import branch_named, local_or_remote
from crewline.runs.targets import find_target, uses_forge
from crewline.runs.task_sources import digest_of, set_aside
from crewline.tasklists.specs import specs_of

_ID_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"


@dataclass(frozen=True)
class Prepared:
    frozen: Frozen
    started: RunStarted
    """It still lacks its branch and its blob."""
    warnings: list[str]


def start(project: Project, order: Order, crew: Crew | None = None) -> str:
    """The new run's id; or, if the key is taken, that run's."""
    if order.key is not None and (taken := project.journal.keyed(order.key)):
        return taken
    return _record(project, order, prepare(project, order, crew))


def prepare(project: Project, order: Order, crew: Crew | None = None) -> Prepared:
    """All that comes before the run is recorded."""
    repo = project.repo
    if repo.is_folder:
        crew = crew or load_crew(repo.root, order.workflow, project.package)
        if (
            order.base != "HEAD"
            or order.branch is not None
            or crew.writes(crew.workflows[order.workflow].steps)
        ):
            raise NoRepository(repo.root)
    if order.branch is not None:
        check_name(order.branch)
    if order.base != "HEAD":
        order = replace(order, base=local_or_remote(repo, order.base))
    base = snapshot(repo) if repo.is_folder else repo.resolve(order.base)
    base_ref = None if repo.is_folder else branch_named(repo, order.base)
    preflight.check_repository(repo, base)
    crew = needed(crew or load_crew(repo.root, order.workflow, project.package))
    preflight.check_package(repo, base, crew.package)
    workflow = crew.workflows[order.workflow]
    text, inputs = _text(workflow, order), bind(order.workflow, inputs_of(crew, order), order.inputs)
    if not order.text.strip() and needs_text(crew.workflows, order.workflow):
        raise BadInput(f"the workflow {order.workflow} needs TEXT. {workflow.description}".strip())
    if crew.writes(workflow.steps):
        check_subject(crew, order.text, inputs)
    values: dict[str, object] = {
        "input": order.text if text is None else text,
        "inputs": inputs,
        "vars": crew.vars_of(order.workflow),
    }
    target, of_forge = None, list[str]()
    if order.pull or uses_forge(crew):
        target, pull_head, of_forge = find_target(repo, crew, workflow, values, order)
        base, base_ref = (pull_head, None) if pull_head else (base, base_ref)
    listed = known_tasks(project, base, workflow, order, values)
    tasks = chosen(listed, order)
    every = [task for some_tasks in tasks.values() for task in some_tasks]
    ids = {task.id for task in every}
    warnings = preflight.check_backends(
        crew, crew.roles, [task.tier for task in every] + [*crew.settings.tiers], here=not project.is_shared
    )
    recipe = preflight.recipe_for(repo, base, crew.settings, commands_of(crew, every), crew.package)
    frozen = Frozen(
        crew=crew,
        recipe=recipe.model_copy(update={"unreadable": [*recipe.unreadable, *order.unreadable]}),
        tasks=tasks,
        left_out={task.id: task.tracked for each in listed.values() for task in each if task.id not in ids},
        sources={str(Path(task.file).absolute()): digest_of(Path(task.file)) for task in every if task.file},
        specs=specs_of(every, repo.root),
        edits_tests=list(order.edits_tests),
        watch=order.watch,
        target=target,
        text=text,
        inputs=inputs,
        deadline=deadline_of(crew),
        date=date.today().isoformat(),
        hidden_tests=freeze_hidden_tests(project, base, crew.settings, crew.package),
        skips_futile_calls=True,
    )
    if project.is_shared and order.watch:
        raise BadInput("--watch needs the agent on this machine, and with a shared database workers run it.")
    warnings += (
        preflight.check_sharing(repo, base, crew.settings)
        if project.is_shared
        else preflight.check_sandbox(crew.settings)
    )
    if target:
        from crewline.runs.preflight_forge import check_forge  # only a run with a forge pays for the import

        warnings += of_forge + check_forge(repo, base, frozen, order)
    warnings += check_notify(repo, crew.settings, crew.package)
    warnings += _left_out(project, frozen) + set_aside(workflow, values, listed)
    for role in crew.roles.values():
        unknown = set(role.mcp_servers) - crew.settings.mcp_servers.keys()
        warnings += [
            f"{role.name} goes without the MCP server {name}: no setting defines it." for name in unknown
        ]
    if not crew.settings.gates and frozen.lands_code(order.workflow):
        warnings.append(NO_GATE)
    started = RunStarted(
        workflow=order.workflow,
        input=order.text,
        base=base,
        base_ref=base_ref,
        package=crew.package,
        branch="",
        frozen="",
        yes=order.yes,
        version=version("crewline"),
    )
    return Prepared(frozen, started, list(dict.fromkeys(warnings)))


def _record(project: Project, order: Order, prepared: Prepared) -> str:
    repo, key, frozen, started = project.repo, order.key, prepared.frozen, prepared.started
    first = [
        *(TasksListed.of(step, each) for step, each in frozen.tasks.items()),
        *(Warned(text=text, crew=0 if text == NO_GATE else None) for text in prepared.warnings),
    ]

    def create(run: str, started: RunStarted) -> bool:
        started = started.model_copy(update={"frozen": project.journal.put(freeze(frozen))})
        if project.is_shared:
            exchange_of(project, run, started)[0].send(started.base)
        return project.journal.create(run, key, started, *first)

    def keyed() -> str | None:
        return None if key is None else project.journal.keyed(key)

    while not (taken := keyed()):
        run = new_id()
        usual = default_name(run, repo.is_folder)
        wish = Wish(usual) if repo.is_folder else wish_of(order, frozen, run)
        if wish == Wish(usual):  # nobody else makes such a name, so the branch can wait for the driver
            check_folder(project, usual)
            if not repo.tip(usual) and create(run, started.model_copy(update={"branch": usual})):
                return run
            continue
        with one_at_a_time(project):
            if not keyed() and record_run(
                project, run, frozen, started, started.base, wish, partial(create, run)
            ):
                return run
    return taken


def new_id() -> str:
    return "".join(secrets.choice(_ID_LETTERS) for _ in range(5))


def deadline_of(crew: Crew) -> float | None:
    """For a run that starts now."""
    return min((time.time() + w.deadline_s for w in crew.workflows.values() if w.deadline_s), default=None)


def commands_of(crew: Crew, tasks: list[Task]) -> list[Command]:
    steps = (step for workflow in crew.workflows.values() for step in walk(workflow.steps))
    servers: list[Command] = [each.run for each in crew.settings.mcp_servers.values() if each.run]
    return (
        servers
        + [step.run for step in steps if isinstance(step, RunStep)]
        + [t.verify for t in tasks if t.verify]
    )


def needed(crew: Crew) -> Crew:
    """With only the roles that its workflows call, and with what they protect."""
    settings, workflows = crew.settings, crew.workflows.values()
    names = {name for workflow in workflows for name in workflow.roles(settings.reviewers())}
    if settings.test_changes == "review":
        names.add(settings.test_change_reviewer)
    while stand_ins := {crew.roles[name].fallback or name for name in names} - names:
        names |= stand_ins
    stated = (settings.limits.budget_usd, *(each.budget_usd for each in workflows))
    budgets = [each for each in stated if each is not None]
    limits = settings.limits.model_copy(update={"budget_usd": min(budgets, default=None)})
    protect = [*(glob for workflow in workflows for glob in workflow.protect), *settings.protect]
    roles = {name: crew.roles[name] for name in sorted(names)}
    return crew.model_copy(
        update={
            "roles": roles,
            "commands": {},
            "settings": settings.model_copy(update={"protect": protect, "limits": limits}),
        }
    )


def _text(workflow: Workflow, order: Order) -> str | None:
    """The content of the file that TEXT names, if the workflow reads one."""
    if not workflow.reads_file:
        return None
    if os.path.isfile(order.text):  # noqa: PTH113 (Path raises on a long sentence)
        text = with_lf(read_text(Path(order.text), order.text))
    elif re.fullmatch(r"\S+\.(md|markdown|txt)", order.text, re.IGNORECASE):
        raise BadInput("there is no such file.", order.text)
    else:
        text = order.text
    if not text.strip():
        raise BadInput(
            f"the workflow {order.workflow} needs TEXT, or a file that holds it. {workflow.description}"
        )
    return text


def _left_out(project: Project, frozen: Frozen) -> list[str]:
    """The crew and the tasks are read from the checkout, so they are not left out."""
    root = project.repo.root
    taken = {Path(file).resolve() for file in frozen.sources}
    taken |= {file.parent for file in taken}
    names = [plain(name) for name in project.repo.uncommitted() if "/.ai/" not in f"/{name}"]
    names = [name for name in names if (root / name).resolve() not in taken]
    return [f"uncommitted changes are left out of this run: {some(names, 20)}"] if names else []
