"""Checks and freezes a run. Nothing is recorded until all of its input has proved good."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crewline.crew.load import load_crew
from crewline.engine.steps.tasks import rows
from crewline.model.base import Command
from crewline.model.crew import Crew
from crewline.model.errors import BadInput
from crewline.model.events import RunStarted, Warned
from crewline.model.frozen import Frozen
from crewline.model.task import Task
from crewline.model.tasklist import listed, reads
from crewline.model.templates import BadTemplate
from crewline.model.text import plain, some
from crewline.model.workflow import RunStep, TasksStep, Workflow
from crewline.runs import preflight
from crewline.runs.hidden_tests import freeze_hidden_tests
from crewline.runs.project import Project
from crewline.runs.secrecy import freeze
from crewline.runs.task_sources import digest_of, tasks_at

_ID_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"


@dataclass(frozen=True)
class Order:
    workflow: str
    text: str = ""
    base: str = "HEAD"
    yes: bool = False
    key: str | None = None
    edits_tests: Sequence[str] = ()


def start(project: Project, order: Order) -> str:
    """The new run's id; or, if the key is taken, that run's."""
    if order.key is not None and (taken := project.journal.keyed(order.key)):
        return taken
    repo = project.repo
    base = repo.resolve(order.base)
    preflight.check_repository(repo, base)
    crew = _needed(load_crew(repo.root, order.workflow), order.workflow)
    tasks = _known_tasks(project, base, crew.workflows[order.workflow], order)
    every = [task for some_tasks in tasks.values() for task in some_tasks]
    warnings = preflight.check_backends(crew, crew.roles, [task.tier for task in every])
    frozen = Frozen(
        crew=crew,
        recipe=preflight.recipe_for(
            repo, base, crew.settings, _commands(crew.workflows[order.workflow], every)
        ),
        tasks=tasks,
        sources={str(Path(task.file).absolute()): digest_of(Path(task.file)) for task in every if task.file},
        edits_tests=list(order.edits_tests),
        hidden_tests=freeze_hidden_tests(project, base, crew.settings),
    )
    warnings += preflight.check_sandbox(crew.settings) + _left_out(project, frozen)
    if not crew.settings.gates and frozen.lands_code(order.workflow):
        warnings.append("there is no gate, so no test checks the work. Add `gates` to .ai/crewline.yaml.")
    blob = project.journal.put(freeze(frozen))
    first = [
        *(rows(step, each) for step, each in tasks.items()),
        *(Warned(text=w) for w in dict.fromkeys(warnings)),
    ]
    while True:
        run = "".join(secrets.choice(_ID_LETTERS) for _ in range(5))
        started = RunStarted(
            workflow=order.workflow,
            input=order.text,
            base=base,
            branch=f"crewline/{run}",
            frozen=blob,
            yes=order.yes,
        )
        if not repo.tip(started.branch) and project.journal.create(run, order.key, started, *first):
            return run
        if order.key is not None and (taken := project.journal.keyed(order.key)):
            return taken


def _commands(workflow: Workflow, tasks: list[Task]) -> list[Command]:
    steps = [step.run for step in workflow.walk() if isinstance(step, RunStep)]
    return steps + [task.verify for task in tasks if task.verify]


def _needed(crew: Crew, workflow: str) -> Crew:
    names = crew.workflows[workflow].roles(crew.settings.review)
    if crew.settings.test_changes == "review":
        names.add(crew.settings.test_change_reviewer)
    return crew.model_copy(update={"roles": {name: crew.roles[name] for name in sorted(names)}})


def _known_tasks(project: Project, base: str, workflow: Workflow, order: Order) -> dict[str, list[Task]]:
    known = {}
    for step in workflow.steps:
        if not isinstance(step, TasksStep) or not reads(step) <= {"input", "vars"}:
            continue
        if "input" in reads(step) and not order.text.strip():
            raise BadInput(f"the workflow {order.workflow} needs TEXT. {workflow.description}")
        try:
            found = listed(step, {"input": order.text, "vars": workflow.vars})
        except BadTemplate as error:
            raise BadInput(str(error)) from None
        known[step.id] = tasks_at(project.repo, base, Path(found)) if isinstance(found, str) else found
    return known


def _left_out(project: Project, frozen: Frozen) -> list[str]:
    """The crew and the tasks are read from the checkout, so they are not left out."""
    root = project.repo.root
    taken = {Path(file).resolve() for file in frozen.sources}
    taken |= {file.parent for file in taken}
    names = [plain(name) for name in project.repo.uncommitted() if not name.startswith(".ai/")]
    names = [name for name in names if (root / name).resolve() not in taken]
    return [f"uncommitted changes are left out of this run: {some(names, 20)}"] if names else []
