"""The machine that a driver runs on: a clock that skips every wait, and kills.

With no threads and no real time, the seed alone decides how the work interleaves.
"""

import asyncio
import contextlib
import selectors
from collections import Counter
from functools import partial

from crewline.journal.journal import Journal
from crewline.model.events import JobStarted
from generated.cases import dice
from generated.log import Kill

_LONGEST_DRIVE_S = 600


class Machine:
    def __init__(self, log, seed, kills):
        self.log, self.chance = log, None
        self._seed, self._drives = seed, 0
        self.is_dead = False
        self.moments = Counter()
        self.errors = []
        """What the event loop caught."""
        self._kills = kills
        """When to kill the driver, as pairs of a kind of moment and the count of that kind."""
        self.is_person = False
        self.meanwhile = None
        """What a driver does between a person's look at the run and their write."""
        self.began = {}
        """The log's length when each job was last started, by its key."""

    @contextlib.contextmanager
    def as_a_person(self):
        """As another process, which a kill does not touch."""
        self.is_person = True
        try:
            yield
        finally:
            self.is_person = False

    def reach(self, moment):
        """The driver may be killed here. A dead one gets no further, whatever its `finally` blocks try."""
        self.check_alive()
        self.moments[moment] += 1
        if (moment, self.moments[moment]) in self._kills:
            self.is_dead = True
            self.log.add(Kill(moment))
            self.check_alive()

    def check_alive(self):
        if self.is_dead:
            raise asyncio.CancelledError

    def new_loop(self):
        # New dice for each drive, since a dead one's tasks end in no fixed order.
        self._drives += 1
        self.chance = dice(self._seed, "timing", self._drives)
        return _Loop(self)


class WatchedJournal(Journal):
    """The real journal, with a chance of a kill or a command on each side of a driver's write."""

    machine: Machine
    person: object
    steerer: object

    def is_live(self, run):
        """Always false. Probing the lock takes real time, and here it affects only a refusal's wording."""
        return False

    def append(self, run, *new):
        if self.machine.is_person:
            if self.machine.meanwhile:
                self.machine.meanwhile()
            return super().append(run, *new)
        if self.machine.log.watch_branch():
            self.machine.reach("after a landing")
        self.machine.reach("before a write")
        if isinstance(new[0], JobStarted):
            self.machine.began[new[0].key] = len(self.machine.log.entries)
        self.person.before(new)
        is_added = self.steerer.around(new, partial(super().append, run, *new))
        self.machine.reach("after a write")
        return is_added


class _Clock(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        if timeout is None or self.now > _LONGEST_DRIVE_S:
            self.now = 0.0  # so that its tasks can still be cancelled
            raise TimeoutError("the driver hangs")
        self.now += timeout
        return []


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self, machine):
        self._machine, self._skipping = machine, _Clock()
        self._is_cleared = False
        super().__init__(self._skipping)

    def time(self):
        if self._machine.is_dead and not self._is_cleared:
            self._is_cleared = True
            for task in asyncio.all_tasks(self):
                task.cancel()
        return self._skipping.now

    def set_default_executor(self, executor):
        executor.shutdown()

    def run_in_executor(self, executor, work, *args):
        """In this thread, a little later."""

        async def later():
            await asyncio.sleep(self._machine.chance.uniform(0, 0.01))
            self._machine.check_alive()
            return work(*args)

        return self.create_task(later())

    def call_exception_handler(self, context):
        if not (self._is_cleared or self._machine.is_dead):
            self._machine.errors.append(f"{context['message']}: {context.get('exception')!r}")
