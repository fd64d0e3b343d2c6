"""What all the steps of a run share while one process drives it."""

import asyncio
import contextlib
import time
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property

from crewline.engine.context.ledger import Ledger
from crewline.engine.context.missing_work import check_nothing_missing
from crewline.engine.context.queue import MergeQueue
from crewline.engine.signals import Failed, Waiting
from crewline.forges.link import Link
from crewline.git.branch import Branch
from crewline.git.command import GitError
from crewline.git.machine import machine_fault
from crewline.git.repository import Repository
from crewline.jobs.executor import Executor
from crewline.journal.state import RunView
from crewline.model import keys
from crewline.model.base import digest
from crewline.model.crew import Crew
from crewline.model.decisions import Item, ItemKind
from crewline.model.errors import BadInput, Fault
from crewline.model.events import Amended, Asked
from crewline.model.frozen import Frozen
from crewline.model.policy import Autonomy
from crewline.model.settings import Limits, Settings
from crewline.model.task import Task
from crewline.model.text import plain


@dataclass
class Throttle:
    """What holds jobs back. None of it outlives the process, since a resume is meant to try at once."""

    is_halted: bool = False
    fault: Asked | None = None
    """What halted the run. None while it is halted only until an interpretation can begin again."""
    paused_until: dict[str, datetime] = field(default_factory=dict)
    """By backend."""
    slots: dict[str, asyncio.Semaphore] = field(default_factory=dict)
    """By backend."""
    baseline: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held while a baseline is made, so that tasks that start together share it."""

    def pause_s(self, backend: str) -> float:
        now = datetime.now(UTC)
        return (self.paused_until.get(backend, now) - now).total_seconds()


@dataclass
class Progress:
    """What earlier steps leave for later ones. Each interpretation derives it anew from the checkpoints."""

    crews: "list[Run]" = field(default_factory=list)
    """The run under each crew that it has had, oldest first."""
    amendment: Amended | None = None
    saved_files: set[str] = field(default_factory=set)
    """Documents that code has put on the branch. Tasks may not change them."""
    planned: dict[str, dict[str, Task]] = field(default_factory=dict)
    """For each `tasks` step, the tasks that it has been given, by id."""
    built: dict[str, list[str]] = field(default_factory=dict)
    """For each `tasks` step, the ids under which it has built them."""
    reworked: set[str] = field(default_factory=set)
    """The reasons of the rejections for which some `tasks` step has already built something."""
    passed_lists: set[str] = field(default_factory=set)
    """The task lists that the interpretation has left behind."""
    is_past_updates: bool = False
    """The interpretation has done the updates of the branch that it knew of."""
    awaited: set[str] = field(default_factory=set)
    """The items at which it has stopped."""
    filed: dict[str, str] = field(default_factory=dict)
    """A digest of the text that each task's issue was first filed with, by key."""
    issues: dict[int, str] = field(default_factory=dict)
    """The tasks' issues that the run read or made, each with a digest of its text then."""
    spec_issue: tuple[int, str] | None = None
    """The number and text of the issue that the tasks belong to."""

    @property
    def epoch(self) -> str:
        return keys.epoch(self.amendment.number if self.amendment else 0)

    @property
    def landed(self) -> list[str]:
        """The tasks that a plan may build on after an amendment."""
        return [row.id for row in self.amendment.landed] if self.amendment else []


@dataclass(frozen=True)
class Run:
    frozen: Frozen
    repo: Repository
    ledger: Ledger
    executor: Executor
    branch: Branch
    queue: MergeQueue = field(default_factory=MergeQueue)
    throttle: Throttle = field(default_factory=Throttle)
    progress: Progress = field(default_factory=Progress)
    earlier_crews: tuple[Frozen, ...] = ()
    """What `frozen` was before each `resume --current-crew`, oldest first."""

    def under_each_crew(self) -> "list[Run]":
        crews = (*self.earlier_crews, self.frozen)
        return [replace(self, frozen=each, earlier_crews=crews[:number]) for number, each in enumerate(crews)]

    @property
    def state(self) -> RunView:
        return self.ledger.state

    @property
    def id(self) -> str:
        return self.state.id

    @property
    def crew(self) -> Crew:
        return self.frozen.crew

    @property
    def settings(self) -> Settings:
        return self.crew.settings

    @cached_property
    def link(self) -> Link:
        assert self.frozen.target
        try:
            return Link.open(self.repo, self.settings.forge, self.frozen.target)
        except BadInput as error:  # a token that is gone must not fail the run
            raise Fault(str(error)) from None

    @property
    def writes_to_forge(self) -> bool:
        in_shadow = any(each.autonomy is Autonomy.SHADOW for each in self.crew.workflows.values())
        return bool(self.frozen.target) and not in_shadow

    @property
    def job_limits(self) -> Limits:
        """The limits of a job that starts now, and must not outlast the deadline."""
        limits, deadline = self.settings.limits, self.frozen.deadline
        return limits if deadline is None else limits.within(deadline - time.time())

    @property
    def is_late(self) -> bool:
        return self.frozen.deadline is not None and time.time() > self.frozen.deadline

    def check_deadline(self) -> None:
        if self.is_late:
            raise Failed("the workflow's deadline has passed.")

    @property
    def is_held(self) -> bool:
        """Whether a fault or a person's `pause` keeps new jobs from starting."""
        return self.throttle.is_halted or self.state.steering.is_paused

    def check_may_go_on(self) -> None:
        self.check_deadline()
        if self.is_held:
            raise Waiting

    @property
    def must_go_back(self) -> bool:
        """Whether a person has given new work to a step that this interpretation has left behind."""
        state, passed = self.state, self.progress.passed_lists
        if state.steering.open_updates and self.progress.is_past_updates:
            return True
        late = (id_ for id_ in state.steering.late if id_ in state.open_tasks)
        return any(state.tasks[id_].step in passed or state.steering.late[id_] in passed for id_ in late)

    def halt(self, fault: Fault | OSError) -> None:
        """Start nothing more. Calls that are under way are paid for, so they finish."""
        throttle, text = self.throttle, str(fault)
        if throttle.fault:
            return
        was_halted, throttle.is_halted = throttle.is_halted, True
        if cause := machine_fault(self.repo, text):
            is_said = str(cause).partition(" (")[0] in text
            text = text if is_said else f"{cause}\nIt showed as: {text}"
        elif _is_of_git(fault) and (self.repo.holder.excuses_failure() or was_halted):
            return  # the user's gc may have taken an object before a ref held it, so that is made again
        key = keys.fault(len(self.state.asked))
        item = Item(id=digest(self.id, key, length=8), kind=ItemKind.STUCK, text=plain(text), fault=True)
        throttle.fault = Asked(key=key, item=item)
        with contextlib.suppress(Fault):  # the journal's disk may be the full one, so it is tried again later
            self.ledger.record(throttle.fault)

    def read_head(self) -> str:
        """Look where the branch is now, since a person may have moved it."""
        if not (tip := self.branch.tip()):
            last = self.state.last_commit
            raise Fault(f"the run's branch is gone. Bring it back: git branch {self.branch.name} {last}")
        self.check_branch(self.repo.holder.hold(tip))
        self.queue.head = tip
        return tip

    def check_branch(self, tip: str | None = None) -> None:
        """A fault, if the branch lacks work that has landed."""
        if tip := tip or self.repo.tip(self.branch.name):
            check_nothing_missing(self.repo, self.ledger, tip)


def _is_of_git(fault: BaseException) -> bool:
    return isinstance(fault, GitError) or isinstance(fault.__cause__, GitError)
