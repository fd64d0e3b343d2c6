"""The machine that a driver runs on: a clock that skips every wait, and kills.

With no threads and no real time, the seed alone decides how the work interleaves.
"""

import asyncio
import selectors
from collections import Counter

from crewline.journal.journal import Journal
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
        """Each is a kind of moment, and which one of that kind."""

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
    """The real journal, with a chance of a kill on each side of a driver's write."""

    machine: Machine
    person: object

    def append(self, run, *new):
        if self.person.is_writing:
            return super().append(run, *new)
        if self.machine.log.watch_branch():
            self.machine.reach("after a landing")
        self.machine.reach("before a write")
        self.person.before(new)
        is_added = super().append(run, *new)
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
