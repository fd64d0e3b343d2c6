"""The crews of a run: the one that it started with, and those that `resume --current-crew` gave it."""

from collections.abc import Callable, Iterator, Mapping

from pydantic import JsonValue

from crewline.crew.load import load_crew
from crewline.journal.state import RunView
from crewline.model import keys
from crewline.model.crew import Crew
from crewline.model.decisions import LAPSED
from crewline.model.errors import BadInput
from crewline.model.events import CrewChanged, Decided
from crewline.model.frozen import Frozen
from crewline.model.text import headline, some
from crewline.model.workflow import Step, Workflow
from crewline.runs import preflight
from crewline.runs.habits import check_subject
from crewline.runs.hidden_tests import freeze_hidden_tests
from crewline.runs.project import Project
from crewline.runs.secrecy import freeze, learn_secrets, thaw
from crewline.runs.start import commands_of, needed
from crewline.runs.targets import uses_forge

_LOCK_WAIT_S = 2


def crews_of(project: Project, view: RunView, warn: Callable[[str], None] = lambda _: None) -> list[Frozen]:
    """Oldest first. All have the latest workflows, which agree with theirs in every step that had begun."""
    *old, last = [view.started.frozen, *(each.frozen for each in view.crews)]
    name, journal = view.started.workflow, project.journal
    latest = thaw(project, journal.get(last), name, warn)
    crews = [*(thaw(project, journal.get(blob), name, lambda _: None) for blob in old), latest]
    deadline, reopened_at = latest.deadline, view.steering.reopened_at
    if deadline and reopened_at:  # a run that is reopened has its whole time again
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


def what_differs(project: Project, view: RunView, crew: Crew) -> list[str]:
    """A notice, if today's `.ai/` is not what the run goes by."""
    try:
        changes = _differences(crew, _todays(project, view, crew)[0])
    except BadInput as error:
        return [f"the run keeps its own copy of the crew. Today's can't be read: {headline(str(error), 200)}"]
    if not changes:
        return []
    take = f"crewline resume {view.id} --current-crew"
    return [f"the run keeps its own crew, and today's differs in {some(changes)}. To take it: {take}"]


def take_current_crew(project: Project, view: RunView) -> list[str]:
    """Let all that has not happened yet follow today's `.ai/`. Gives what to tell the person."""
    if not (lock := project.journal.lock(view.id, _LOCK_WAIT_S)):
        raise BadInput(f"run {view.id} is at work. First: crewline pause {view.id}")
    try:
        view.refresh()
        first, present = (crews := crews_of(project, view))[0], crews[-1]
        crew, lines = _todays(project, view, present.crew)
        if not (changes := _differences(present.crew, crew)):
            return [*lines, "The run already has today's crew."]
        frozen, warnings = _with_crew(project, view, first, present, crew)
        changed = CrewChanged(frozen=project.journal.put(freeze(frozen)), changes=changes)
        lapses = _gate_items(view) if frozen.gates_version != present.gates_version else []
        project.journal.append(view.id, changed)
        for lapse in lapses:
            project.journal.append(view.id, lapse)
        return [f"The run now has today's crew, which differs in {', '.join(changes)}.", *lines, *warnings]
    finally:
        lock.release()


def _todays(project: Project, view: RunView, old: Crew) -> tuple[Crew, list[str]]:
    """Today's crew, with the run's own workflows if the new ones would change its past; and why."""
    new = load_crew(project.repo.root, view.started.workflow, view.started.package)
    learn_secrets(project.repo, new.settings.model_copy(update={"carry": []}))
    known_lists, lines = {task.step for task in view.tasks.values()}, []
    if misfit := _misfit(view, old, new, known_lists):
        new = new.model_copy(update={"workflows": old.workflows, "roles": old.roles | new.roles})
        replay = f"crewline replay {view.id} --from STEP --current-crew"
        lines = [f"It keeps its own workflows, since {misfit}. To redo that part: {replay}"]
    new = needed(new)
    return new.model_copy(update={"roles": old.roles | new.roles}), lines


def _misfit(view: RunView, old: Crew, new: Crew, lists: set[str]) -> str | None:
    """Why the run can't follow the new workflows. The steps that it has begun may differ only in prompts."""
    if uses_forge(new) != uses_forge(old):
        return "only one of the two uses a forge"
    begun_ids = lists | {part for key in view.checkpoints for part in keys.first_pass(key).split("/")}
    for name, workflow in old.workflows.items():
        begun = [number for number, step in enumerate(workflow.steps, start=1) if step.id in begun_ids]
        other = new.workflows.get(name)
        if begun and (other is None or _outline(workflow) != _outline(other)):
            return f"the workflow {name} has begun, and is set up differently now"
        if begun and other:
            count = begun[-1] if name == view.started.workflow else None
            if _shapes(workflow.steps[:count]) != _shapes(other.steps[:count]):
                return f"steps of the workflow {name} that have begun are different now"
    return None


def _outline(workflow: Workflow) -> object:
    return workflow.model_dump(include={"autonomy", "pull_request", "reads_file", "inputs", "vars", "output"})


def _shapes(steps: list[Step]) -> JsonValue:
    def without_prompts(value: JsonValue) -> JsonValue:
        if isinstance(value, dict):
            return {name: without_prompts(each) for name, each in value.items() if name != "prompt"}
        return [without_prompts(each) for each in value] if isinstance(value, list) else value

    return [without_prompts(step.model_dump(mode="json")) for step in steps]


def _differences(old: Crew, new: Crew) -> list[str]:
    """The names of what differs, such as `backends.claude.model` or `the role developer`."""
    changes = list(_changed_keys(_settings(old), _settings(new)))
    for what, before, after in (
        ("the role", old.roles, new.roles),
        ("the workflow", old.workflows, new.workflows),
        ("the rule", old.rules, new.rules),
        ("the template", old.templates, new.templates),
        ("the contract", old.contracts, new.contracts),
    ):
        changes += [
            f"{what} {name}" for name in sorted({*before, *after}) if before.get(name) != after.get(name)
        ]
    return changes + ["the memory"] * (old.memory != new.memory)


def _settings(crew: Crew) -> dict[str, JsonValue]:
    backends = {name: backend.without_secrets() for name, backend in crew.settings.backends.items()}
    return crew.settings.model_copy(update={"backends": backends}).model_dump(mode="json")


def _changed_keys(
    old: Mapping[str, JsonValue], new: Mapping[str, JsonValue], path: str = ""
) -> Iterator[str]:
    for name in dict.fromkeys([*old, *new]):
        before, after = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from _changed_keys(before, after, f"{path}{name}.")
        elif before != after:
            yield f"{path}{name}"


def _with_crew(
    project: Project, view: RunView, first: Frozen, present: Frozen, crew: Crew
) -> tuple[Frozen, list[str]]:
    """It is checked as a new run's would be. Also gives the warnings of that."""
    repo, base, settings = project.repo, view.started.base, crew.settings
    tasks = [
        task for lists in (present.tasks, view.steering.added) for each in lists.values() for task in each
    ]
    if present.lands_code(view.started.workflow):
        check_subject(crew, view.started.input, present.inputs)
    tiers = [*(task.tier for task in tasks), *settings.tiers]
    warnings = preflight.check_backends(crew, crew.roles, tiers, here=not project.is_shared)
    warnings += [] if project.is_shared else preflight.check_sandbox(settings)
    recipe = preflight.recipe_for(repo, base, settings, commands_of(crew, tasks), crew.package)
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


def _gate_items(view: RunView) -> list[Decided]:
    """Lapses for what waits because the old gates were red on the base or the head."""
    waiting = [(key, item) for key, item in view.asked.items() if item in view.waiting]
    of_gates = [item for key, item in waiting if keys.is_in(key, keys.BASE) or keys.is_in(key, keys.HEAD)]
    return [Decided(item=item.id, decision=LAPSED) for item in of_gates]
