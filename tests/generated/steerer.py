"""The scripted person's commands: tell, skip, retry, add, take, give, pause, update, and a change of crew.

Each goes through the function that the command line calls, and may be refused.
"""

import asyncio
from unittest import mock

from crewline.model import keys
from crewline.model.errors import BadInput
from crewline.model.events import Asked, Claimed, DriveStarted, DriveStopped, JobStarted, TaskEnded
from crewline.model.steering import tasks_of
from crewline.runs import crews
from crewline.runs.steering import by_hand, record
from crewline.runs.steering.adding import add_sentence
from crewline.runs.steering.commands import pause, retry, skip, tell
from crewline.runs.steering.updating import update
from generated.cases import CLASHES, REVIEWERS, SHARES, dice, pick
from generated.log import HAND, At, Command, Stop
from generated.world import edited, token

_KINDS = {
    "live": {"tell": 8, "skip": 3, "retry": 5, "add": 3, "take": 3, "give": 4, "pause": 2},
    "stopped": {"tell": 5, "skip": 3, "retry": 6, "add": 3, "take": 3, "give": 3, "pause": 1, "crew": 4},
    "ended": {"tell": 1, "skip": 2, "retry": 9, "add": 4, "take": 1, "give": 2},
}
_UPDATES = 2
"""The weight of `update` among the commands, in any state."""
_ODDS_AT_A_WRITE = {
    Claimed: 0.2,
    TaskEnded: 0.15,
    Asked: 0.2,
    DriveStopped: 0.2,
    JobStarted: 0.06,
    DriveStarted: 0.05,
}


class Steerer:
    def __init__(self, case, repository, machine, view):
        self._case, self._repository, self._machine, self._log = case, repository, machine, machine.log
        self._view, self._helm = view, record.Helm(repository.project, view)
        self._left = dice(case.seed, "commands").randint(2, 8) if case.steering else 0
        self._is_timed = case.steering == "timed"
        self._settings = case.settings

    def around(self, events, write):
        """Makes a driver's write. A command may come before it, after it, or look before and write after."""
        chance = dice(self._case.seed, "write", self._machine.moments["before a write"])
        if not (self._is_timed and chance.random() < _ODDS_AT_A_WRITE.get(type(events[-1]), 0.02)):
            return write()
        event, written = events[-1], []
        about = event.item if isinstance(event, Asked) else event
        task = next(iter(getattr(about, "task_ids", [])), getattr(about, "task", None))

        def write_once():
            written[:] = written or [write()]

        def steer():
            if not self._machine.is_dead:
                self._steer(chance, "live", task)

        when = pick(chance, before=3, amid=2, after=2, later=3 * (not isinstance(event, DriveStarted)))
        if when in ("after", "later"):
            write_once()
        if when == "later":
            asyncio.get_running_loop().call_later(chance.uniform(0, 0.06), steer)
        else:
            with mock.patch.object(self._machine, "meanwhile", write_once if when == "amid" else None):
                steer()
        write_once()
        return written[0]

    def at_a_stop(self, turn):
        """No driver is at work. `turn` tells two chances at one stop apart."""
        self._view.refresh()
        chance, state = dice(self._case.seed, turn, len(self._log.of(Stop))), self._view.state
        while self._left and chance.random() < (0.8 if state == "failed" else 0.5 if state.ended else 0.25):
            self._steer(chance, "ended" if self._view.state.ended else "stopped")

    def after_a_kill(self):
        chance = dice(self._case.seed, "killed", len(self._log.entries))
        while self._is_timed and chance.random() < 0.5:
            self._steer(chance, "killed")

    def hand_back(self):
        """Ends each `take`, though not always at the first stop."""
        self._view.refresh()
        for id_ in sorted(id_ for id_, task in self._view.tasks.items() if task.is_taken):
            chance = dice(self._case.seed, id_, len(self._log.of(Stop)))
            if (kind := pick(chance, give=12, retry=3, skip=2, keep=4)) != "keep":
                self._try(kind, chance, id_, "stopped")

    def _steer(self, chance, moment, task=None):
        self._view.refresh()
        for _ in range(3 * bool(self._left)):
            kind = pick(chance, **_KINDS.get(moment, _KINDS["stopped"]), update=_UPDATES)
            if self._try(kind, chance, self._target(chance, kind, task), moment):
                self._left -= 1
                return

    def _target(self, chance, kind, task):
        view = self._view
        unlanded = sorted(id_ for id_, each in view.tasks.items() if not each.has_landed)
        stopped = [id_ for id_ in unlanded if view.tasks[id_].end or view.tasks[id_].is_taken]
        stopped += sorted(item.task for item in view.waiting if item.task)
        if task and chance.random() < 0.6:
            return task
        return chance.choice((kind == "retry" and stopped) or unlanded or sorted(view.tasks) or ["none"])

    def _try(self, kind, chance, task, moment):
        view, ordinal = self._view, len(self._log.of(Command)) + 1
        command = Command(kind, ordinal, moment, token("note", self._case.seed, ordinal))
        view.live = moment == "live"
        try:
            # It would wait for a landing in its way, which can't go on in the same thread.
            with self._machine.as_a_person(), mock.patch.object(record, "_LANDING_WAIT_S", -1):
                getattr(self, f"_{kind}")(command, chance, task)
        except BadInput:
            return False
        finally:
            view.live = False
        if kind != "crew":
            steered = view.steering.commands[-1]
            command.action, command.tasks = steered.action, tasks_of(steered.action)
            self._log.ordinals[steered.number] = ordinal
        self._log.add(command)
        return True

    def _tell(self, command, chance, task):
        tell(self._helm, task if chance.random() < 0.7 else None, command.note, now=chance.random() < 0.4)

    def _skip(self, _, chance, task):
        skip(self._helm, task, keep_dependents=chance.random() < 0.4)

    def _retry(self, _, chance, task):
        retry(self._helm, task if chance.random() < 0.6 else None, fresh=chance.random() < 0.25)

    def _add(self, command, chance, task):
        text = f"One more {pick(chance, **{SHARES: 3, CLASHES: 2, '': 5})}"
        add_sentence(self._helm, text, f"more{command.ordinal}", [task] * (chance.random() < 0.4))

    def _take(self, _, __, task):
        if self._view.task(task).is_taken:
            raise BadInput("taking it again records nothing.")
        with mock.patch.object(by_hand, "_set_up_folder", return_value=[]):
            by_hand.take(self._helm, task)

    def _give(self, command, chance, task):
        """The work so far, with an edit that may be as flawed as an agent's."""
        view, repository = self._view, self._repository
        self._helm.unlanded(task)
        work = view.work.get(task)
        parent = work.commit if work else repository.project.repo.tip(view.started.branch)
        parent, files = parent or view.started.base, repository.files(parent or view.started.base)
        command.stamp = token("stamp", self._case.seed, command.ordinal)
        command.list_step = keys.first_pass(view.tasks[task].step).rpartition("/")[2]
        move = pick(chance, done=7, broken=1, messy=1, untidy=1)
        files = edited(files, At(task, HAND), command.stamp, move, "")
        by_hand.give(self._helm, task, repository.commit(parent, files))

    def _pause(self, _, chance, __):
        pause(self._helm, now=chance.random() < 0.5)

    def _update(self, command, chance, _):
        """The base gains a file, and may edit the line that tasks share."""
        bases = self._log.bases
        parent = bases[-1] if bases else self._view.started.base
        files = self._repository.files(parent) | {f"base-{command.ordinal}.txt": "new\n"}
        if chance.random() < 0.6:
            files["shared.txt"] = f"start base-{command.ordinal}\n"
        commit = self._repository.commit(parent, files)
        update(self._helm, commit)
        bases.append(commit)

    def _crew(self, command, chance, _):
        """Each role's prompt gains the command's note. Other settings may change too."""
        if self._view.state.ended:
            raise BadInput("there is nothing to resume.")
        settings, limits = dict(self._settings), dict(self._settings["limits"])
        match pick(chance, limits=3, review=2, gate=3, prompts=1):
            case "limits":
                limits |= {"fix_rounds": chance.randint(1, 3), "rounds": chance.choice([2, 3, 10])}
            case "review":
                settings["review"] = list(REVIEWERS)
            case "gate":
                names = ("test", "lint", f"extra{command.ordinal}")
                settings["gates"] = [{"name": name, "run": [name]} for name in names]
        self._settings = settings | {"limits": limits}
        command.gates = [gate["name"] for gate in settings.get("gates", [])]
        crew = self._repository.crew(self._case, self._settings)
        roles = {
            name: role.model_copy(update={"prompt": f"{role.prompt} {command.note}"})
            for name, role in crew.roles.items()
        }
        with mock.patch.object(crews, "load_crew", lambda *_: crew.model_copy(update={"roles": roles})):
            crews.take_current_crew(self._repository.project, self._view)
