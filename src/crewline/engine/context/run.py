"""What all the steps of a run share while one process drives it."""

import contextlib
import time
from dataclasses import dataclass, field, replace
from functools import cached_property

from crewline.engine.context.ledger import Ledger
from crewline.engine.context.missing_work import check_nothing_missing
from crewline.engine.context.queue import MergeQueue
from crewline.engine.context.throttle import Throttle
from crewline.engine.signals import Failed, Waiting
from crewline.forges.link import Link
from crewline.git import commits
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
from crewline.model.jobs import ref_folder
from crewline.model.policy import Autonomy
from crewline.model.settings import Limits, Settings
from crewline.model.task import Task
from crewline.model.text import plain


@dataclass
class Progress:
    """What earlier steps leave for later steps. Each interpretation derives it again from the checkpoints."""

    crews: "list[Run]" = field(default_factory=list)
    """The run under each crew that it has had, oldest first."""
    amendment: Amended | None = None
    saved_files: set[str] = field(default_factory=set)
    """Documents that code has put on the branch. Tasks may not change them."""
    planned: dict[str, dict[str, Task]] = field(default_factory=dict)
    """For each `tasks` step, the tasks that it has been given, by id."""
    built: dict[str, list[str]] = field(default_factory=dict)
    """For each `tasks` step, the ids of the tasks that it has built."""
    reworked: set[str] = field(default_factory=set)
    """The reasons of the rejections that a `tasks` step has already acted on."""
    passed_lists: set[str] = field(default_factory=set)
    """The task lists that this interpretation has finished."""
    is_past_updates: bool = False
    """This interpretation has finished the branch updates that it knew of."""
    awaited: set[str] = field(default_factory=set)
    """The ids of the items that this interpretation waits for."""
    filed: dict[str, str] = field(default_factory=dict)
    """A digest of the text that each task's issue was first filed with, by key."""
    issues: dict[int, str] = field(default_factory=dict)
    """For each task issue that the run read or created, a digest of its text at that time."""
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
    """The crew, the repository, the journal, the executor and the merge queue of one run."""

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
        """The limits for a job that starts now, shortened so that it can't outlast the deadline."""
        limits, deadline = self.settings.limits, self.frozen.deadline
        return limits if deadline is None else limits.within(deadline - time.time())

    @property
    def is_past_deadline(self) -> bool:
        return self.frozen.deadline is not None and time.time() > self.frozen.deadline

    def check_deadline(self) -> None:
        if self.is_past_deadline:
            raise Failed("the workflow's deadline has passed.")

    @property
    def is_blocked(self) -> bool:
        """Whether a fault or a person's `pause` keeps new jobs from starting."""
        return self.throttle.is_halted or self.state.steering.is_paused

    def check_may_continue(self) -> None:
        """Raise `Failed` after the deadline, and `Waiting` during a fault or a pause."""
        self.check_deadline()
        if self.is_blocked:
            raise Waiting

    @property
    def must_start_over(self) -> bool:
        """Whether a person has given new work to a step that this interpretation has already passed."""
        state, passed = self.state, self.progress.passed_lists
        if state.steering.open_updates and self.progress.is_past_updates:
            return True
        late = (id_ for id_ in state.steering.late if id_ in state.open_tasks)
        return any(state.tasks[id_].step in passed or state.steering.late[id_] in passed for id_ in late)

    def halt(self, fault: Fault | OSError) -> None:
        """Record a fault, and start no more jobs. Calls that are under way are paid for, so they finish."""
        throttle, text = self.throttle, str(fault)
        if throttle.fault:
            return
        was_halted, throttle.is_halted = throttle.is_halted, True
        if cause := machine_fault(self.repo, text):
            if str(cause).partition(" (")[0] not in text:
                text = f"{cause}\nThe error was: {text}"
        elif _is_of_git(fault) and (self.repo.holder.excuses_failure() or was_halted):
            # The user's `git gc` may have pruned an object before a ref protected it. The next interpretation
            # recreates the object.
            return
        key = keys.fault(len(self.state.asked))
        item = Item(id=digest(self.id, key, length=8), kind=ItemKind.STUCK, text=plain(text), fault=True)
        throttle.fault = Asked(key=key, item=item)
        # The journal's own disk may be full. `interpret` tries to record the fault again later.
        with contextlib.suppress(Fault):
            self.ledger.record(throttle.fault)

    def keep_commit(self, task: str | None, commit: str) -> str:
        """Put a ref on the commit, so that git never prunes it. Returns the ref."""
        return self.repo.keep(ref_folder(self.id, task), commit)

    def commit_work(self, task: str | None, tree: str, parent: str) -> str:
        """Make and keep a commit of work in progress."""
        commit = commits.commit(self.repo, tree, parent, "Work in progress")
        self.keep_commit(task, commit)
        return commit

    def read_head(self) -> str:
        """Read the branch's current tip, since a person may have moved it."""
        if not (tip := self.branch.tip()):
            last = self.state.last_commit
            raise Fault(f"the run's branch is gone. Bring it back: git branch {self.branch.name} {last}")
        self.check_branch(self.repo.holder.hold(tip))
        self.queue.head = tip
        return tip

    def check_branch(self, tip: str | None = None) -> None:
        """Raise a `Fault` if the branch lacks work that has landed."""
        if tip := tip or self.repo.tip(self.branch.name):
            check_nothing_missing(self.repo, self.ledger, tip)


def _is_of_git(fault: BaseException) -> bool:
    return isinstance(fault, GitError) or isinstance(fault.__cause__, GitError)
