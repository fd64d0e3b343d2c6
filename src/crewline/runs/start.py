"""Starts a run: checks its input, takes its own copy of the crew and tasks, and only then records it."""

import os
import re
import secrets
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from importlib.metadata import version
from pathlib import Path

from crewline.crew.layers import read_text
from crewline.crew.load import load_crew
from crewline.git.folder import snapshot
from crewline.git.repository import NoRepository
from crewline.model.crew import Crew
from crewline.model.errors import BadInput
from crewline.model.events import NO_GATE, RunStarted, TasksListed, Warned
from crewline.model.filetext import with_lf
from crewline.model.frozen import Frozen
from crewline.model.inputs import bind
from crewline.model.text import plain, some
from crewline.model.text_use import needs_text
from crewline.model.workflow import Workflow
from crewline.runs import preflight
from crewline.runs.crew_needs import commands_of, deadline_of, trimmed_crew
from crewline.runs.exchanges import exchange_of
from crewline.runs.habits import check_subject, inputs_of, wished_branch
from crewline.runs.hidden_tests import freeze_hidden_tests
from crewline.runs.known_tasks import known_tasks, select_tasks
from crewline.runs.naming import Wish, check_folder, check_name, default_name, one_at_a_time, record_run
from crewline.runs.notify_urls import check_notify
from crewline.runs.order import Order
from crewline.runs.project import Project
from crewline.runs.recipe import recipe_for
from crewline.runs.secrecy import freeze
from crewline.runs.set_aside import set_aside
from crewline.runs.standing import branch_named, local_or_remote
from crewline.runs.targets import find_target, uses_forge
from crewline.runs.task_sources import digest_of
from crewline.tasklists.specs import specs_of

_ID_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"


@dataclass(frozen=True)
class Prepared:
    """A run that has passed its checks, and is not recorded yet."""

    frozen: Frozen
    started: RunStarted
    """Its `branch` and `frozen` are filled in when the run is recorded."""
    warnings: list[str]


def start(project: Project, order: Order, crew: Crew | None = None) -> str:
    """Record a new run, and return its id. If a run already has the order's key, return that run's id."""
    if order.key is not None and (taken := project.journal.keyed(order.key)):
        return taken
    return _record(project, order, prepare(project, order, crew))


def prepare(project: Project, order: Order, crew: Crew | None = None) -> Prepared:
    """Check and gather all that the run needs, and record nothing. `--dry-run` stops after this."""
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
    crew = trimmed_crew(crew or load_crew(repo.root, order.workflow, project.package))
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
    target, forge_warnings = None, list[str]()
    if order.pull or uses_forge(crew):
        target, pull_head, forge_warnings = find_target(repo, crew, workflow, values, order)
        base, base_ref = (pull_head, None) if pull_head else (base, base_ref)
    listed = known_tasks(project, base, workflow, order, values)
    tasks = select_tasks(listed, order)
    all_tasks = [task for step_tasks in tasks.values() for task in step_tasks]
    ids = {task.id for task in all_tasks}
    warnings = preflight.check_backends(
        crew,
        crew.roles,
        [task.tier for task in all_tasks] + [*crew.settings.tiers],
        here=not project.is_shared,
    )
    recipe = recipe_for(repo, base, crew.settings, commands_of(crew, all_tasks), crew.package)
    frozen = Frozen(
        crew=crew,
        recipe=recipe.model_copy(update={"unreadable": [*recipe.unreadable, *order.unreadable]}),
        tasks=tasks,
        left_out={task.id: task.tracked for each in listed.values() for task in each if task.id not in ids},
        sources={
            str(Path(task.file).absolute()): digest_of(Path(task.file)) for task in all_tasks if task.file
        },
        specs=specs_of(all_tasks, repo.root),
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
        raise BadInput("--watch can't be used with a shared database, since the agent runs on a worker.")
    warnings += (
        preflight.check_sharing(repo, base, crew.settings)
        if project.is_shared
        else preflight.check_sandbox(crew.settings)
    )
    if target:
        from crewline.runs.preflight_forge import check_forge  # only a run with a forge pays for the import

        warnings += forge_warnings + check_forge(repo, base, frozen, order)
    warnings += check_notify(repo, crew.settings, crew.package)
    warnings += _uncommitted_warning(project, frozen) + set_aside(workflow, values, listed)
    for role in crew.roles.values():
        unknown = set(role.mcp_servers) - crew.settings.mcp_servers.keys()
        warnings += [
            f"{role.name} runs without the MCP server {name}, which is not in `mcp_servers` in the settings."
            for name in unknown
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
        wish = Wish(usual) if repo.is_folder else wished_branch(order, frozen, run)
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


def _text(workflow: Workflow, order: Order) -> str | None:
    """For a workflow with `reads_file`: the content of the file that TEXT names, or else TEXT itself."""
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
            f"the workflow {order.workflow} needs TEXT, or a file that contains it. {workflow.description}"
        )
    return text


def _uncommitted_warning(project: Project, frozen: Frozen) -> list[str]:
    """Names the uncommitted files, except the crew and the tasks, which are read from the checkout."""
    root = project.repo.root
    taken = {Path(file).resolve() for file in frozen.sources}
    taken |= {file.parent for file in taken}
    names = [plain(name) for name in project.repo.uncommitted() if "/.ai/" not in f"/{name}"]
    names = [name for name in names if (root / name).resolve() not in taken]
    return [f"uncommitted changes are left out of this run: {some(names, 20)}"] if names else []
