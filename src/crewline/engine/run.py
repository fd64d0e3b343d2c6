"""What all the steps of a run share, for as long as one process drives it."""

import asyncio
import time
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from crewline.engine.ledger import Ledger
from crewline.engine.line import Line
from crewline.engine.signals import Failed, Waiting
from crewline.forges.link import Link
from crewline.git.branch import Branch
from crewline.git.repository import Repository
from crewline.jobs.executor import Executor
from crewline.model.base import digest
from crewline.model.decisions import Choice, Decision, Item, ItemKind, Shown
from crewline.model.errors import BadInput, Fault
from crewline.model.events import Amended, Asked, Decided, RunStarted
from crewline.model.frozen import Frozen
from crewline.model.policy import Autonomy
from crewline.model.settings import Limits, Settings
from crewline.model.text import plain


@dataclass
class Run:
    started: RunStarted
    frozen: Frozen
    repo: Repository
    ledger: Ledger
    executor: Executor
    branch: Branch
    head: str = ""
    """The tip of the run's branch."""
    line: Line = field(default_factory=Line)
    paused: dict[str, datetime] = field(default_factory=dict)
    """By backend."""
    calls: dict[str, asyncio.Semaphore] = field(default_factory=dict)
    """By backend."""
    measuring: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held while a baseline is made, so that tasks that start together share it."""
    halted: bool = False
    amendment: Amended | None = None
    """The last one that this interpretation has passed."""
    awaited: set[str] = field(default_factory=set)
    """The items at which this interpretation has stopped."""
    issues: dict[int, str] = field(default_factory=dict)
    """The tasks' issues that it read or made, each with a digest of its text then."""
    spec: tuple[int, str] | None = None
    """The number and text of the issue that they belong to."""
    checks_seen: set[str] = field(default_factory=set)
    """The names of the forge's checks so far."""
    epoch: str = ""
    """Leads every key from then on."""
    saved: set[str] = field(default_factory=set)
    """Documents that code has put on the branch. Tasks may not change them."""

    @property
    def id(self) -> str:
        return self.ledger.run

    @property
    def settings(self) -> Settings:
        return self.frozen.crew.settings

    @cached_property
    def link(self) -> Link:
        assert self.frozen.target
        try:
            return Link.open(self.repo, self.settings.forge, self.frozen.target)
        except BadInput as error:  # a token that is gone must not fail the run
            raise Fault(str(error)) from None

    @property
    def writes_to_forge(self) -> bool:
        in_shadow = any(each.autonomy is Autonomy.SHADOW for each in self.frozen.crew.workflows.values())
        return bool(self.frozen.target) and not in_shadow

    def ask(
        self,
        key: str,
        kind: ItemKind,
        task: str | None,
        text: str,
        auto: Decision | None = None,
        shown: Shown | None = None,
    ) -> Decision:
        """The decision, if there is one. `auto` is what `--yes` would say."""
        item, shown = self.ledger.asked.get(key), shown or Shown()
        if item is None:
            id_ = digest(self.id, key, text, length=8)
            until = shown.expires_s and time.time() + shown.expires_s
            item = Item(
                id=id_, kind=kind, task=task, text=plain(text), expires_at=until, **shown.model_dump()
            )
        if item.expires_at and item.expires_at < time.time():
            self.ledger.record(Decided(item=item.id, decision=Decision(choice=Choice.EXPIRE, by="the clock")))
        asked = Asked(key=key, item=item)
        if auto and self.started.yes and asked.once not in self.ledger.happened:
            # Together, so that the item is never seen waiting.
            decided = Decided(item=item.id, decision=auto.model_copy(update={"by": "--yes"}))
            self.ledger.record_together([asked, decided])
        self.ledger.record(asked)
        if item.id not in self.ledger.decisions:
            self.in_time()
            self.awaited.add(item.id)
            raise Waiting(item.id)
        self.awaited.discard(item.id)
        return self.ledger.decisions[item.id]

    def halt(self, fault: Fault | OSError) -> None:
        """Start nothing more. Calls that are under way are paid for, so they finish."""
        if not self.halted:
            self.halted = True
            key = f"fault#{len(self.ledger.asked)}"
            item = Item(
                id=digest(self.id, key, length=8), kind=ItemKind.STUCK, text=plain(str(fault)), fault=True
            )
            self.ledger.record(Asked(key=key, item=item))

    @property
    def limits(self) -> Limits:
        """For a job that starts now, and must not outlast the deadline."""
        limits, deadline = self.settings.limits, self.frozen.deadline
        return limits if deadline is None else limits.within(deadline - time.time())

    @property
    def is_late(self) -> bool:
        return self.frozen.deadline is not None and time.time() > self.frozen.deadline

    def in_time(self) -> None:
        if self.is_late:
            raise Failed("the workflow's deadline has passed.")

    def go_on(self) -> None:
        self.in_time()
        if self.halted:
            raise Waiting
