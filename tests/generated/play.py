"""Plays a case through `start`, `drive` and a person's commands: once whole, and once with kills."""

import asyncio
import traceback
from dataclasses import dataclass, field
from unittest import mock

from crewline.engine.context import Ledger
from crewline.model.events import WorkKept
from crewline.runs import sharing
from crewline.runs.drive import drive
from crewline.runs.order import Order
from crewline.runs.start import start
from generated.cases import Case, dice
from generated.log import Log, Resume, Stop
from generated.machine import Machine
from generated.person import Person
from generated.steerer import Steerer
from generated.world import World

_MOST_DRIVES = 150


@dataclass
class Play:
    case: Case
    log: Log
    view: object
    """What crewline says of the run at its end."""
    moments: dict
    """How often each kind of moment came at which a kill is possible."""
    errors: list[str] = field(default_factory=list)


def play_twice(repository, case):
    whole = play(repository, case, kills=set())
    chance, moments = dice(case.seed, "kills"), sorted(whole.moments)
    weights = [3 if "write" in moment else 2 for moment in moments]
    chosen = chance.choices(moments, weights, k=chance.randint(1, 4))
    kills = {(moment, chance.randint(1, whole.moments[moment])) for moment in chosen}
    return whole, play(repository, case, kills)


def play(repository, case, kills):
    project = repository.project
    run = start(project, Order("main", "top"), repository.crew(case))
    # One view serves throughout, since a new one of a live run spends real time on probing its lock.
    view = project.view(run)
    log = Log(repository, view.started.branch)
    machine = Machine(log, case.seed, kills)
    world, person = World(case, repository, machine), Person(case, repository, machine, view)
    steerer, journal = Steerer(case, repository, machine, view), project.journal
    journal.machine, journal.person, journal.steerer = machine, person, steerer
    with (
        mock.patch.object(sharing, "LocalExecutor", lambda *_: world),
        mock.patch.object(asyncio.events, "new_event_loop", machine.new_loop),
        mock.patch.object(Ledger, "record", _checking_replays(machine.errors)),
    ):
        try:
            _to_the_end(project, view, machine, person, steerer)
        except (Exception, asyncio.CancelledError):
            machine.errors.append(traceback.format_exc())
    view.refresh()
    return Play(case, log, view, machine.moments, machine.errors)


def _checking_replays(errors):
    """Each interpretation goes through all old attempts, and must find the same work."""
    record, kept = Ledger.record, {}

    def checked(ledger, event):
        if isinstance(event, WorkKept) and event.once in ledger.state.happened:
            if kept.get(event.key, event) != event:
                errors.append(f"a later interpretation has other work at {event.key}")
        elif isinstance(event, WorkKept):
            kept[event.key] = event
        record(ledger, event)

    return checked


def _to_the_end(project, view, machine, person, steerer):
    log = machine.log
    for _ in range(_MOST_DRIVES):
        log.add(Resume())
        try:
            drive(project, view.id)
        except BaseException:
            if not machine.is_dead:
                raise
        if machine.is_dead:
            assert not log.watch_branch(), "a dead driver moved the branch"
            machine.is_dead = False
            person.after_a_kill()
            steerer.after_a_kill()
            continue
        view.refresh()
        log.add(Stop(view.state.value, person.shown(), set(view.open_tasks)))
        if not (view.waiting or view.state.ended or view.steering.is_paused):
            return
        for item in view.waiting:
            assert not item.fault, f"the run stopped with a fault: {item.text}"
        steerer.at_a_stop("first")
        if view.state.ended:
            return
        person.attend()
        steerer.hand_back()
        steerer.at_a_stop("last")
    raise TimeoutError(f"the run has not ended after {_MOST_DRIVES} drives")
