"""The crews of a run: the one that it started with, and those that `resume --current-crew` gave it."""

from collections.abc import Callable

from crewline.crew.load import load_crew
from crewline.journal.state import RunView
from crewline.model import keys
from crewline.model.crew import Crew
from crewline.model.decisions import LAPSED
from crewline.model.errors import BadInput
from crewline.model.events import CrewChanged, Decided
from crewline.model.frozen import Frozen
from crewline.model.text import headline, some
from crewline.runs import preflight
from crewline.runs.crew_changes import differences, why_workflows_cant_change
from crewline.runs.crew_needs import commands_of, trimmed_crew
from crewline.runs.habits import check_subject
from crewline.runs.hidden_tests import freeze_hidden_tests
from crewline.runs.project import Project
from crewline.runs.recipe import recipe_for
from crewline.runs.secrecy import freeze, learn_secrets, thaw

_LOCK_WAIT_S = 2


def crews_of(project: Project, view: RunView, warn: Callable[[str], None] = lambda _: None) -> list[Frozen]:
    """The run's crews, oldest first, with their secrets filled in.

    All get the latest crew's workflows. That is safe, since those agree with the earlier ones in every step
    that had begun.
    """
    *old, last = [view.started.frozen, *(each.frozen for each in view.crews)]
    name, journal = view.started.workflow, project.journal
    latest = thaw(project, journal.get(last), name, warn)
    crews = [*(thaw(project, journal.get(blob), name, lambda _: None) for blob in old), latest]
    deadline, reopened_at = latest.deadline, view.steering.reopened_at
    if deadline and reopened_at:  # a reopened run gets its whole time limit again
        deadline += reopened_at - view.started_at
    shared = {"workflows": latest.crew.workflows}
    return [
        each.model_copy(
            update={
                "crew": each.crew.model_copy(update=shared | {"roles": latest.crew.roles | each.crew.roles}),
                "deadline": deadline,
            }
        )
        for each in crews
    ]


def crew_notices(project: Project, view: RunView, crew: Crew) -> list[str]:
    """A notice if the crew in `.ai/` differs from the one that the run uses."""
    try:
        changes = differences(crew, _current_crew(project, view, crew)[0])
    except BadInput as error:
        return [
            "the run uses its own copy of the crew. The current crew can't be read: "
            f"{headline(str(error), 200)}"
        ]
    if not changes:
        return []
    take = f"crewline resume {view.id} --current-crew"
    return [
        f"the run uses its own copy of the crew, and .ai/ now differs in {some(changes)}. To switch: {take}"
    ]


def unused_edits(project: Project, view: RunView) -> list[str]:
    """What `resume --current-crew` would change. Raises `BadInput` if a crew can't be read."""
    crew = crews_of(project, view)[-1].crew
    return differences(crew, _current_crew(project, view, crew)[0])


def take_current_crew(project: Project, view: RunView, patient: bool = False) -> list[str]:
    """Make the rest of the run follow the crew in `.ai/`. Returns the lines to show.

    With `patient`, wait until the run's driver has stopped.
    """
    with project.while_idle(view, -1 if patient else _LOCK_WAIT_S):
        crews = crews_of(project, view)
        first, present = crews[0], crews[-1]
        crew, lines = _current_crew(project, view, present.crew)
        if not (changes := differences(present.crew, crew)):
            return [*lines, "The run already uses the current crew."]
        frozen, warnings = _with_crew(project, view, first, present, crew)
        changed = CrewChanged(frozen=project.journal.put(freeze(frozen)), changes=changes)
        lapses = _lapse_gate_items(view) if frozen.gates_version != present.gates_version else []
        project.journal.append(view.id, changed)
        for lapse in lapses:
            project.journal.append(view.id, lapse)
        return [
            f"The run now uses the current crew, which differs in {', '.join(changes)}.",
            *lines,
            *warnings,
        ]


def _current_crew(project: Project, view: RunView, old: Crew) -> tuple[Crew, list[str]]:
    """The crew in `.ai/`, and lines to show.

    If the new workflows would change steps that have begun, the crew keeps the run's own workflows, and the
    lines say why.
    """
    new = load_crew(project.repo.root, view.started.workflow, view.started.package)
    learn_secrets(project.repo, new.settings.model_copy(update={"carry": []}))
    known_lists, lines = {task.step for task in view.tasks.values()}, []
    if reason := why_workflows_cant_change(view, old, new, known_lists):
        new = new.model_copy(update={"workflows": old.workflows, "roles": old.roles | new.roles})
        replay = f"crewline replay {view.id} --from STEP --current-crew"
        lines = [f"The run keeps its own workflows, since {reason}. To redo that part: {replay}"]
    new = trimmed_crew(new)
    return new.model_copy(update={"roles": old.roles | new.roles}), lines


def _with_crew(
    project: Project, view: RunView, first: Frozen, present: Frozen, crew: Crew
) -> tuple[Frozen, list[str]]:
    """The run's `Frozen` with a new crew, which is checked as for a new run. Also returns the warnings."""
    repo, base, settings = project.repo, view.started.base, crew.settings
    tasks = [
        task for lists in (present.tasks, view.steering.added) for each in lists.values() for task in each
    ]
    if present.lands_code(view.started.workflow):
        check_subject(crew, view.started.input, present.inputs)
    tiers = [*(task.tier for task in tasks), *settings.tiers]
    warnings = preflight.check_backends(crew, crew.roles, tiers, here=not project.is_shared)
    warnings += [] if project.is_shared else preflight.check_sandbox(settings)
    recipe = recipe_for(repo, base, settings, commands_of(crew, tasks), crew.package)
    unreadable = list(dict.fromkeys([*present.recipe.unreadable, *recipe.unreadable]))
    has_same_hidden_tests = settings.hidden_tests == present.crew.settings.hidden_tests
    hidden = (
        present.hidden_tests
        if has_same_hidden_tests
        else freeze_hidden_tests(project, base, settings, crew.package)
    )
    stored = Frozen.model_validate_json(project.journal.get(view.started.frozen))
    changes = {"crew": crew, "recipe": recipe.model_copy(update={"unreadable": unreadable})}
    frozen = present.model_copy(update={**changes, "hidden_tests": hidden, "deadline": stored.deadline})
    version = "" if frozen.gates_digest == first.gates_digest else frozen.gates_digest
    return frozen.model_copy(update={"gates_version": version}), warnings


def _lapse_gate_items(view: RunView) -> list[Decided]:
    """Close the items that wait only because the old gates were red on the base or the head."""
    waiting = [(key, item) for key, item in view.asked.items() if item in view.waiting]
    of_gates = [item for key, item in waiting if keys.is_in(key, keys.BASE) or keys.is_in(key, keys.HEAD)]
    return [Decided(item=item.id, decision=LAPSED) for item in of_gates]
