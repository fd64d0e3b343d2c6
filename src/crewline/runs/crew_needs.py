"""What a run of a crew needs: its roles, its commands and its deadline."""

import time

from crewline.model.base import Command
from crewline.model.crew import Crew
from crewline.model.task import Task
from crewline.model.workflow import RunStep, Step, walk


def all_steps(crew: Crew) -> list[Step]:
    """The steps of all its workflows, nested ones included."""
    return [step for workflow in crew.workflows.values() for step in walk(workflow.steps)]


def deadline_of(crew: Crew) -> float | None:
    """The time at which a run that starts now must end, if any of its workflows sets one."""
    return min((time.time() + w.deadline_s for w in crew.workflows.values() if w.deadline_s), default=None)


def commands_of(crew: Crew, tasks: list[Task]) -> list[Command]:
    """The commands that a run may start besides its gates, `setup` and backends."""
    servers: list[Command] = [each.run for each in crew.settings.mcp_servers.values() if each.run]
    return (
        servers
        + [step.run for step in all_steps(crew) if isinstance(step, RunStep)]
        + [t.verify for t in tasks if t.verify]
    )


def trimmed_crew(crew: Crew) -> Crew:
    """The crew as a run stores it: only the roles that its workflows can call.

    The workflows' budgets and protected paths are merged into the settings.
    """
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
