"""Where the interpreter is in a workflow, and the names that templates see there."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from pydantic import JsonValue

from crewline.engine.context.attempt import Attempt, Unfinished
from crewline.engine.context.ledger import Commit
from crewline.engine.context.results import Result
from crewline.engine.context.run import Run
from crewline.engine.signals import Superseded, Unheard, Waiting
from crewline.model import keys
from crewline.model.base import Command
from crewline.model.decisions import Choice, Decision
from crewline.model.events import Decided, Degraded
from crewline.model.policy import Autonomy, Policy
from crewline.model.proof import Objection
from crewline.model.syntax.templates import render
from crewline.model.task import Task
from crewline.model.text import headline
from crewline.model.updating import Merged
from crewline.model.workflow import Step


@dataclass(frozen=True)
class Frame:
    """The names of one workflow or subworkflow."""

    workflow: str
    input: str
    inputs: dict[str, JsonValue]
    autonomy: frozenset[Autonomy]
    """Its own level and its callers'. Each one's limits hold."""
    loop: dict[str, JsonValue] = field(default_factory=dict)
    """`item` and `index`, inside a `for_each`."""
    results: dict[str, JsonValue] = field(default_factory=dict)
    """By step. It grows as the steps finish."""

    def copy(self) -> "Frame":
        return replace(self, results=dict(self.results))


@dataclass
class History:
    """What has happened in steps that run one after another: a task, an arm, or the top of a workflow."""

    run: Run
    """Under the crew that holds at this point."""
    attempt: Attempt = field(default_factory=Attempt)
    late_changes: int = 0
    """How often people's commands have changed the branch by this point. Each time, later steps run again."""
    key_uses: Counter[tuple[str, str]] = field(default_factory=Counter)
    last_change: str = ""
    """The key of the work's last change. What was recorded before it says nothing of the work as it is."""
    calls: Counter[str] = field(default_factory=Counter)
    """By role."""
    failures: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Failed calls, by role and kind of failure."""
    objections: list[Objection] = field(default_factory=list)
    """Why work was last sent back, until an author has dealt with it."""
    drafts: dict[tuple[str, str], Result] = field(default_factory=dict)
    """The last finished result of each step and role, for a rework to start from."""
    made_at: dict[str, float] = field(default_factory=dict)
    """When each step's result was made."""
    reused_age_s: float = 0
    """The age of the present step's result, if it is an earlier run's."""


@dataclass(frozen=True)
class Cursor:
    """Every interpretation builds its cursors anew, so they may depend on recorded results alone."""

    history: History
    frame: Frame
    path: str = ""
    step: str = ""
    task: Task | None = None
    author: str = ""
    """The role whose work is being checked."""
    guidance: list[str] = field(default_factory=list)
    """What people have said here, oldest first."""
    earlier_steps: Sequence[Step] = ()
    has_author: bool = False
    """Some earlier step could take a rejection back."""
    rejection: str = ""
    """The reason, while steps run again because a person rejected their work."""
    in_arm: bool = False
    on_stuck: Policy = Policy.ASK
    """What happens when the step's checks keep saying no."""
    update: Merged | None = None
    """The merge that is being settled, in an update of the branch."""

    @classmethod
    def top(cls, run: Run, step: str = "") -> "Cursor":
        name, frozen = run.state.started.workflow, run.frozen
        text = run.state.started.input if frozen.text is None else frozen.text
        autonomy = frozenset({run.crew.workflows[name].autonomy})
        return cls(History(run), Frame(name, text, frozen.inputs, autonomy), step=step)

    def inside(self, path: str, frame: Frame) -> "Cursor":
        """The cursor for nested steps. What people say in there stays there."""
        return replace(self, path=path, frame=frame, guidance=[*self.guidance])

    def arm(self, path: str) -> "Cursor":
        """The cursor for steps that run beside others, and so must count their keys and calls apart."""
        outer = self.history
        attempt = replace(outer.attempt, reviews={}, unfinished=Unfinished())
        history = History(self.run, attempt, outer.late_changes, objections=outer.objections)
        history.drafts, history.made_at = outer.drafts, outer.made_at
        return replace(self.inside(path, self.frame.copy()), history=history, in_arm=True)

    def of_task(self, task: Task) -> "Cursor":
        path = keys.task_path(self.path, self.step, task.id)
        attempt = Attempt(self.run.state.tasks[task.id].first_attempt)
        history = History(self.run, attempt, made_at=dict(self.history.made_at))
        return Cursor(history, self.frame.copy(), path, keys.START, task, rejection=self.rejection)

    @property
    def run(self) -> Run:
        return self.history.run

    @property
    def attempt(self) -> Attempt:
        return self.history.attempt

    @property
    def task_id(self) -> str | None:
        return self.task.id if self.task else None

    @property
    def needs_person(self) -> bool:
        return bool(self.task and self.task.needs_person)

    @property
    def edits_tests(self) -> list[str]:
        return [*(self.task.edits_tests if self.task else []), *self.run.frozen.edits_tests]

    @property
    def words_said(self) -> int:
        """How many answers, reasons and notes people have given this work."""
        return len(self.guidance) + len(self.run.state.steering.notes_for(self.task_id))

    @property
    def first_pass(self) -> str:
        """A name for the present step that is the same each time that the step runs again."""
        return keys.first_pass(self.path + self.step)

    def key(self, name: str) -> str:
        """A new key. Uses are counted by name, so that a later release can add steps to a waiting run."""
        run, marks = self.run, keys.marks(self.history.late_changes, self.attempt.number)
        key = keys.counted(*self._use(name, marks), marks)
        if not run.state.is_older(key, self.history.last_change):
            return key
        # An earlier release, or the crew before a replay, went on without that change.
        if item := run.state.asked.get(key):
            run.ledger.record(Decided(item=item.id, decision=Decision(choice=Choice.EXPIRE, by="later work")))
        return self.key(name)

    def begin(self, name: str) -> str:
        """A new key, at a point where people's commands are heeded.

        Only a key with no record can be stopped, and a command stands for good. So every later interpretation
        stops at the same key, and needs no checkpoint to do so.
        """
        key, state = self.key(name), self.run.state
        if key not in state.checkpoints and key not in state.asked:
            self.check_steering()
        self.follow_crew(key)
        return key

    def begin_check(self, name: str) -> str:
        """Like `begin`, for a check of work that the author should revise first if it has missed a note."""
        key = self.key(name)
        if not self.run.ledger.has(key):
            self.check_heard()
            self.check_steering()
        self.follow_crew(key)
        return key

    @property
    def is_superseded(self) -> bool:
        state = self.run.state
        is_held = self.task is not None and state.tasks[self.task.id].held_by is not None
        return is_held or state.steering.attempt_of(self.task_id) > self.attempt.number

    def check_steering(self) -> None:
        if self.is_superseded:
            raise Superseded
        if self.run.must_go_back:
            raise Waiting  # for the next interpretation

    def check_heard(self) -> None:
        """A note that came after this attempt's end is for the next one, and must not move that end."""
        if not (self.task and self.author):
            return
        steering = self.run.state.steering
        notes = steering.notes_for(self.task.id, after=self.attempt.last_heard(self.author))
        end = steering.next_restart(self.task.id, self.attempt.number)
        if notes and (end is None or notes[0].number < end.number):
            raise Unheard

    def follow_crew(self, key: str) -> None:
        """From here on, go by the crew under which this key is recorded."""
        number = self.run.state.crew_of(key)
        if number > len(self.run.earlier_crews):
            self.history.run = self.run.progress.crews[number]

    def under_latest_crew(self) -> "Cursor":
        """For describing a new job. Its history is a copy, so it must hand out no key."""
        return replace(self, history=replace(self.history, run=self.run.progress.crews[-1]))

    def inner_path(self) -> str:
        """A new path for what the present step holds."""
        return keys.inner_path(self.path, self.step, passes=self._use("")[1])

    def _use(self, name: str, marks: str = "") -> tuple[str, int]:
        stem = keys.stem(self.run.progress.epoch, self.path, self.step, name)
        self.history.key_uses[stem, marks] += 1
        return stem, self.history.key_uses[stem, marks]

    def values(self) -> dict[str, object]:
        """What templates may read."""
        run, started, frame = self.run, self.run.state.started, self.frame
        findings = [f"{each.task or 'the run'}: {each.text[:400]}" for each in run.state.objections[-50:]]
        about = {"id": run.id, "branch": started.branch, "base": run.state.base, "date": run.frozen.date}
        crew = {"auto_review": run.settings.has_auto_review, "own_workflows": run.crew.own_workflows}
        values: dict[str, object] = {
            "input": frame.input,
            "inputs": frame.inputs,
            "vars": run.crew.vars_of(frame.workflow),
            "templates": run.crew.templates,
            "steps": frame.results,
            "run": about | crew | {"findings": findings, "landed": len(run.state.landed_commits)},
            **frame.loop,
        }
        if self.task:
            tdd = run.settings.tdd if self.task.tdd is None else self.task.tdd
            values["task"] = self.task.model_dump(mode="json") | {"tdd": tdd}
        return values

    def render(self, template: str, **more: object) -> str:
        return render(template, self.values() | more)

    def fill(self, command: Command) -> Command:
        """Text for the shell is never templated, so nothing can be injected into it."""
        return command if isinstance(command, str) else [self.render(word) for word in command]

    async def head(self, before: Callable[[Run], None] | None = None) -> str:
        """The branch's head when the run first got past here. `before` may make it wait."""

        def now() -> Commit:
            if before:
                before(self.run)
            self.run.check_branch()
            return Commit(commit=self.run.queue.head)

        return (await self.run.ledger.checkpoint(self.begin("head"), Commit, now)).commit

    def degrade(self, policy: Policy, instead: str, cause: str, role: str = "") -> None:
        """Record that the step goes on with less than it was meant to have."""
        where = f"{self.task_id}, {self.step}" if self.task else self.step
        key, text = self.key(f"{role}degraded"), f"{where}: {instead}, since {headline(cause, 300)}"
        self.run.ledger.record(Degraded(key=key, task=self.task_id, policy=policy, text=text))
