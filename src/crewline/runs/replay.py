"""`replay`: makes a new run from an old one, to be run again from one step.

The new run's journal starts as a copy of the old one's up to that step, so driving it is just a resume.
"""

from functools import partial
from importlib.metadata import version
from pathlib import Path

from crewline.crew.load import load_crew
from crewline.engine.context import Commit
from crewline.journal.state import RunView
from crewline.model import events, keys
from crewline.model.crew import Crew
from crewline.model.errors import BadInput, suggestion
from crewline.model.frozen import Frozen
from crewline.model.workflow import CallStep, TasksStep, walk
from crewline.runs import preflight
from crewline.runs.crew_needs import commands_of, deadline_of, trimmed_crew
from crewline.runs.exchanges import exchange_of
from crewline.runs.habits import check_subject
from crewline.runs.naming import Wish, check_folder, default_name, record_run
from crewline.runs.project import Project
from crewline.runs.recipe import recipe_for
from crewline.runs.secrecy import freeze, learn_secrets, thaw
from crewline.runs.start import new_id

# These events are about the processes that drove the source, not about its work.
_NOT_COPIED = (
    events.CutOff,
    events.RunStarted,
    events.DriveStarted,
    events.DriveStopped,
    events.Notified,
    events.CancelRequested,
    events.Paused,
    events.Reopened,
)


def fork(project: Project, source: RunView, step: str, crew_folder: Path | None = None) -> str:
    """Record the new run, and return its id. With `crew_folder`, it uses the crew in that folder."""
    journal, repo, name = project.journal, project.repo, source.started.workflow
    warnings: list[str] = []
    frozen = thaw(project, journal.get(source.started.frozen), name, warnings.append)
    past = [logged.event for logged in journal.read(source.id)]
    _check_step(frozen.crew, source, step, past)
    cut, head = max(_starts_of(step, past))  # under the latest amendment of the spec
    earlier = exchange_of(project, source.id, source.started)[0].bundle() if project.is_shared else None
    kept = [event for event in past[:cut] if not isinstance(event, _NOT_COPIED)]
    if crew_folder is not None:
        kept = [event for event in kept if not isinstance(event, events.CrewChanged)]
        crew = trimmed_crew(_crew_in(crew_folder, repo.root, source.started))
        learn_secrets(repo, crew.settings)
        _check_fit(frozen, crew, name, step)
        if frozen.lands_code(name):
            check_subject(crew, source.started.input, frozen.inputs)
        tasks = [task for listed in frozen.tasks.values() for task in listed]
        warnings += preflight.check_backends(
            crew,
            crew.roles,
            [task.tier for task in tasks] + [*crew.settings.tiers],
            here=not project.is_shared,
        )
        recipe = recipe_for(repo, source.started.base, crew.settings, commands_of(crew, tasks), crew.package)
        if (crew.settings.gates, recipe) != (frozen.crew.settings.gates, frozen.recipe):
            kept = [event for event in kept if not _is_baseline(event)]
        frozen = frozen.model_copy(update={"crew": crew, "recipe": recipe})
    if not project.is_shared:
        preflight.check_sandbox(frozen.crew.settings)
    blob = journal.put(freeze(frozen.model_copy(update={"deadline": deadline_of(frozen.crew)})))
    first = [_copy(event) for event in kept]
    warnings += _undone(source, first)
    warned = [events.Warned(text=text) for text in dict.fromkeys(warnings)]
    first += [each for each in warned if each not in first]
    own = {"frozen": blob, "version": version("crewline"), "replays": source.id}
    started = source.started.model_copy(update=own)

    def create(run: str, started: events.RunStarted) -> bool:
        if earlier:
            exchange, ref = exchange_of(project, run, started)
            exchange.send(earlier)
            exchange.move(ref, head, None)
        repo.move(started.branch, head, None)
        return journal.create(run, None, started, *first)

    while True:
        if (run := new_id()) in journal.runs():
            continue
        if started.is_named:  # the source's name, which gets a number unless it contains the run's id
            wish = Wish(started.branch.replace(source.id, run))
            if record_run(project, run, frozen, started, head, wish, partial(create, run)):
                return run
            continue
        branch = default_name(run, started.is_of_a_snapshot)
        check_folder(project, branch)
        if not repo.tip(branch) and create(run, started.model_copy(update={"branch": branch})):
            return run


def _crew_in(folder: Path, root: Path, started: events.RunStarted) -> Crew:
    """The crew in `folder`. For the run's own package, that includes what it inherits from the root."""
    package = started.package
    if package and (folder == root or _root(folder) == root / package):
        return load_crew(root, started.workflow, package)
    return load_crew(_root(folder), started.workflow)


def _root(folder: Path) -> Path:
    folder = folder.resolve()
    root = folder.parent if folder.name == ".ai" else folder
    if not (root / ".ai").is_dir():
        raise BadInput("there is no crew here. Name a folder that contains .ai/.", str(folder))
    return root


def _check_step(crew: Crew, source: RunView, step: str, past: list[events.Event]) -> None:
    workflow = source.started.workflow
    steps = crew.workflows[workflow].steps
    ids = [each.id for each in steps]
    if step in ids and _starts_of(step, past):
        return
    begun = ", ".join(id_ for id_ in ids if _starts_of(id_, past))
    hint = f"It can be replayed from: {begun}." if begun else "It has started no step, so start a new run."
    if step in ids:
        raise BadInput(f"run {source.id} never started the step {step}. {hint}")
    for outer in steps:
        called = crew.workflows[outer.workflow].steps if isinstance(outer, CallStep) else outer.inner
        if step.startswith(f"{outer.id}/") or step in (each.id for each in walk(called)):
            raise BadInput(
                f'"{step}" is inside the step {outer.id}. A replay can\'t start inside a task, '
                f"a `parallel` step or a subworkflow. Use --from {outer.id}. {hint}"
            )
    raise BadInput(f'the workflow {workflow} has no step "{step}".{suggestion(step, ids)} {hint}')


def _starts_of(step: str, past: list[events.Event]) -> list[tuple[int, str]]:
    """For each version of the spec: how many events came before the step, and the branch's head then."""
    cuts: dict[str, int] = {}
    starts: dict[str, tuple[int, str]] = {}
    for position, event in enumerate(past):
        if not isinstance(event, events.StepFinished):
            continue
        name, epoch = keys.name_in(event.key, step), keys.epoch_of(event.key)
        if name in ("if", "head"):
            cuts.setdefault(epoch, position)
        if name == "head":
            starts.setdefault(epoch, (cuts[epoch], Commit.model_validate(event.value).commit))
    return list(starts.values())


def _check_fit(frozen: Frozen, crew: Crew, workflow: str, step: str) -> None:
    """Refuse a new crew that differs in a step before `step`, since those steps' results are copied."""
    old, new = frozen.crew.workflows[workflow].steps, crew.workflows[workflow].steps
    kept = old[: [each.id for each in old].index(step)]
    for position, each in enumerate(kept):
        calls = [inner.workflow for inner in walk([each]) if isinstance(inner, CallStep)]
        if [*new[position : position + 1]] != [each] or not _same(calls, frozen.crew, crew):
            raise BadInput(
                f"the step {each.id} differs in the new crew, so its result can't be kept. "
                f"Use --from {each.id}."
            )
    lists = {each.id: each.tasks for each in new if isinstance(each, TasksStep)}
    for each in old:
        if isinstance(each, TasksStep) and each.id in frozen.tasks and lists.get(each.id) != each.tasks:
            raise BadInput(f"the step {each.id} has another task list in the new crew. Start a new run.")


def _same(workflows: list[str], old: Crew, new: Crew) -> bool:
    for name in workflows:
        steps = old.workflows[name].steps
        calls = [each.workflow for each in walk(steps) if isinstance(each, CallStep)]
        if name not in new.workflows or new.workflows[name].steps != steps or not _same(calls, old, new):
            return False
    return True


def _is_baseline(event: events.Event) -> bool:
    """Whether it belongs to a gate run that later work is measured against."""
    return isinstance(event, events.JobStarted | events.StepFinished) and keys.is_baseline(event.key)


def _copy(event: events.Event) -> events.Event:
    """The event as the replay stores it. Its cost, and the duty to undo an effect, stay with the source."""
    if isinstance(event, events.StepFinished):
        return event.model_copy(update={"usage": None})
    if isinstance(event, events.Effected):
        return event.model_copy(update={"undo": None})
    return event


def _undone(source: RunView, kept: list[events.Event]) -> list[str]:
    made = {event.effect.key for event in kept if isinstance(event, events.Effected)}
    return [
        f"run {source.id} undid the effect {each.step}, and this replay does not run it again."
        for each in source.effects
        if each.state is events.EffectState.UNDONE and each.effect.key in made
    ]
