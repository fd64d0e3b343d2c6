"""What must hold of a person's commands. Each invariant yields a sentence for each breach."""

import re

from crewline.model import keys
from generated.cases import REVIEWERS
from generated.log import NOTE, STAMP, Amendment, Call, Command, GateRun, Landing, Resume, Stop, Verdict
from generated.world import NO_RESULT

_HOLDS = ("skip", "take")
_RESTARTS = (*_HOLDS, "retry", "give")


def a_note_reaches_its_task_and_no_other(play):
    """A note is in each later prompt of its task, which does not land before a developer has seen it."""
    for number, note in _commands(play, "tell"):
        for call in play.log.of(Call):
            is_for_it = not note.tasks or call.at.task in note.tasks
            if is_for_it and call.began > number and note.note not in call.prompt:
                yield f"{call.key} lacks the note of command {note.ordinal}"
            if not is_for_it and note.note in call.prompt:
                yield f"{call.key} was given the note of command {note.ordinal}, which is another task's"
        for landed, task, _ in _landings(play):
            since = play.log.entries[number:landed]
            is_due = since and (not note.tasks or task in note.tasks)
            if is_due and not any(_answers(entry, note, task) for entry in since):
                yield f"{task} landed, and no developer had seen the note of command {note.ordinal}"


def _answers(entry, note, task):
    if isinstance(entry, Call) and entry.at.task == task and entry.role not in REVIEWERS:
        return note.note in entry.prompt and entry.ended is not None and entry.move not in NO_RESULT
    return is_command(entry, task, "give")


def a_held_task_stands_still(play):
    """A task that is skipped or taken gets no new call, and does not land."""
    for call in play.log.of(Call):
        if hold := _holds(play, call.began).get(call.at.task):
            yield f"{call.key} began after {hold}"
    for number, task, _ in _landings(play):
        if hold := _holds(play, number).get(task):
            yield f"{task} landed after {hold}"
    for task in skipped_by_hand(play, len(play.log.entries)):
        if play.view.task_states()[task][0] != "skipped":
            yield f"{task} was skipped, and is not reported so"


def new_work_is_not_lost(play):
    """Given work is in the task's commit, and an added task has ended once the run is done."""
    entries = play.log.entries
    for number, task, commit in _landings(play):
        replaced = [each for each in entries[:number] if _replaces_work(each, task)]
        if replaced and is_command(replaced[-1], task, "give") and replaced[-1].stamp not in commit.stamps:
            yield f"{task} landed without the work of {replaced[-1]}"
    for number, command in _commands(play, "add"):
        [task], is_dropped = command.tasks, any(isinstance(each, Amendment) for each in entries[number:])
        ended = {*(each for _, each, _ in _landings(play)), *skipped_tasks(play, len(entries))}
        if play.view.state == "done" and not is_dropped and task not in ended:
            yield f"the run is done, and the added task {task} has neither landed nor been skipped"
    for number, stop in play.log.numbered(Stop):
        if stop.state == "done" and stop.open_tasks:
            yield f"in entry {number} the run is done, with the open tasks {sorted(stop.open_tasks)}"


def _replaces_work(entry, task):
    is_fresh = is_command(entry, task, "retry") and entry.has("fresh")
    return is_fresh or is_command(entry, task, "give") or isinstance(entry, Amendment)


def later_steps_see_what_landed_late(play):
    """Once the run is done, each step after a list has run since the list's last task landed.

    A loop makes several lists of one step, and the steps between two lists don't run again.
    """
    steps = play.case.steps
    lists = [step for step in steps.values() if step.kind == "tasks"]
    for stopped, stop in play.log.numbered(Stop):
        landed = [number for number, _, _ in _landings(play) if number < stopped]
        if stop.state != "done" or len(lists) != 1 or not landed:
            continue
        since = play.log.entries[landed[-1] : stopped]
        ran = {each.at.step for each in since if isinstance(each, Call | GateRun | Verdict) and each.at}
        for id_, step in steps.items():
            position = lists[0].before(step)
            is_due = position and not position.loops and step.is_certain
            if is_due and step.kind in ("agent", "run", "approve") and id_ not in ran:
                yield f"in entry {stopped} the run is done, and {id_} has not run since entry {landed[-1]}"


def a_paused_run_starts_no_call(play):
    return (f"{call.key} began in a pause" for call in play.log.of(Call) if is_paused(play, call.began))


def a_new_crew_does_all_later_jobs(play):
    """A proof whose gates have run is finished with the same gates."""
    crews = _commands(play, "crew")
    for began, run in play.log.numbered(GateRun):
        is_of_all_gates = {"test", "lint"} <= run.green.keys() and not run.key.endswith("/again")
        for command in [command for number, command in crews if number < began][-1:]:
            if is_of_all_gates and not run.green.keys() >= set(command.gates):
                yield f"{run.key} lacks a gate of the crew of command {command.ordinal}"
    for call in play.log.of(Call):
        for command in [command for number, command in crews if number < call.began][-1:]:
            if command.note not in call.prompt:
                yield f"{call.key} was not made by the crew of command {command.ordinal}"


def nothing_stale_is_shown(play):
    """No item of an earlier attempt, nor of a step whose list is open again. A taken task shows as such."""
    steps = play.case.steps
    lists = [step for step in steps.values() if step.kind == "tasks"]
    for number, stop in play.log.numbered(Stop):
        if stop.state != "waiting":
            continue
        taken = sorted(task for task, hold in _holds(play, number).items() if hold.kind == "take")
        if taken != sorted(at.task for kind, at in stop.shown.values() if kind == "taken"):
            yield f"in entry {number}, the tasks that are taken are {taken}, and others are shown"
        for key, (kind, at) in stop.shown.items():
            restarts = [each for each in play.log.entries[:number] if is_command(each, at.task, *_RESTARTS)]
            if kind != "taken" and at.task and restarts and attempt_in(key) < restarts[-1].ordinal:
                yield f"in entry {number}, {key} is shown after {restarts[-1]}"
            position = at.step in steps and len(lists) == 1 and lists[0].before(steps[at.step])
            if position and not position.loops and stop.open_tasks:
                yield f"in entry {number}, {key} is shown, though a task before it is open"


def a_new_attempt_repeats_no_call(play):
    """A role is not asked the same about the same tree, unless an author has been called since."""
    answered = {}
    for entry in play.log.entries:
        if isinstance(entry, Command) and entry.has("fresh"):
            answered |= {task: {} for task in entry.tasks}
        if not isinstance(entry, Call):
            continue
        known = answered.setdefault(entry.at.task, {})
        said = frozenset(NOTE.findall(entry.prompt) + STAMP.findall(entry.prompt))
        question = (re.sub(r"(try\d+\.)?\d+$", "", entry.key), frozenset(entry.files.items()), said)
        earlier = known.get(question, entry)
        if attempt_in(earlier.key) != attempt_in(entry.key) and not _was_dropped(play, earlier, entry):
            yield f"{entry.key} repeats {earlier.key}"
        if entry.role not in REVIEWERS:
            known.clear()
        if entry.ended is not None and entry.move not in (*NO_RESULT, "blocked", "idle", "cycle"):
            known[question] = entry


def _was_dropped(play, earlier, later):
    """A call may begin just as a person starts its task afresh."""
    fresh = [
        each for _, each in _commands(play, "retry") if each.has("fresh") and later.at.task in each.tasks
    ]
    return any(attempt_in(earlier.key) < each.ordinal <= attempt_in(later.key) for each in fresh)


def an_attempt_ends_in_one_place(play):
    """Each interpretation begins the next attempt at the same step. Arms each begin it for themselves."""
    places = {}
    for key in [] if play.case.has_arms else play.view.checkpoints:
        found = re.fullmatch(r"(.*)/attempt#(try\d+)\.\d+", key)
        task = found and next((part for part in key.split("/") if part in play.view.tasks), None)
        if task and places.setdefault((keys.epoch_of(key), task, found[2]), key) != key:
            yield f"an attempt began at {places[keys.epoch_of(key), task, found[2]]}, and later at {key}"


def attempt_in(key):
    """The ordinal of the command that began the attempt, or 0."""
    found = re.search(r"try(\d+)", key)
    return int(found[1]) if found else 0


def is_command(entry, task, *kinds):
    """Of one of these kinds, for this task. With no task, for the steps outside the tasks."""
    if not (isinstance(entry, Command) and entry.kind in kinds):
        return False
    return entry.has("of_run") if task is None else task in entry.tasks


def is_paused(play, number):
    for entry in reversed(play.log.entries[:number]):
        if isinstance(entry, Resume) or (isinstance(entry, Command) and entry.kind == "pause"):
            return isinstance(entry, Command)
    return False


def skipped_by_hand(play, number):
    return {task for task, hold in _holds(play, number).items() if hold.kind == "skip"}


def skipped_tasks(play, number, ever=False):
    """The tasks that a person had skipped by that entry, and the tasks that depend on them.

    `ever` adds tasks that were retried and have not landed, since a job may start just as a retry comes.
    """
    skipped = skipped_by_hand(play, number)
    if ever:
        skipped |= {task for at, skip in _commands(play, "skip") if at < number for task in skip.tasks}
        skipped -= {task for at, task, _ in _landings(play) if at < number}
    for id_, task in play.view.tasks.items():
        if skipped.intersection(task.row.depends_on):
            skipped.add(id_)
    return skipped


def _holds(play, number):
    """By task, the command that keeps agents from it just before that entry."""
    holds = {}
    for entry in play.log.entries[:number]:
        if isinstance(entry, Amendment):
            holds = {task: hold for task, hold in holds.items() if hold.kind == "skip"}
        elif isinstance(entry, Command) and entry.kind in _RESTARTS:
            holds |= dict.fromkeys(entry.tasks, entry)
    return {task: hold for task, hold in holds.items() if hold.kind in _HOLDS}


def _commands(play, kind):
    return [(number, command) for number, command in play.log.numbered(Command) if command.kind == kind]


def _landings(play):
    """The entry's number, the task and the commit, for each task that landed."""
    landings = play.log.numbered(Landing)
    return [
        (number, commit.task, commit) for number, each in landings for commit in each.commits if commit.task
    ]


STEERING_INVARIANTS = (
    a_note_reaches_its_task_and_no_other,
    a_held_task_stands_still,
    new_work_is_not_lost,
    later_steps_see_what_landed_late,
    a_paused_run_starts_no_call,
    a_new_crew_does_all_later_jobs,
    nothing_stale_is_shown,
    a_new_attempt_repeats_no_call,
    an_attempt_ends_in_one_place,
)
