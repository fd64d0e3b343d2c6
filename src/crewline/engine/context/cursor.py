"""Where the interpreter is in a workflow, and the names that templates see there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from crewline.engine.context.attempt import Attempt, Unfinished
from crewline.engine.context.history import Frame, History
from crewline.engine.context.ledger import Commit
from crewline.engine.context.run import Run
from crewline.engine.signals import MissedNote, Superseded, Waiting
from crewline.model import keys
from crewline.model.base import Command
from crewline.model.decisions import Choice, Decision
from crewline.model.events import Decided, Degraded
from crewline.model.policy import Policy
from crewline.model.syntax.templates import render
from crewline.model.task import Task
from crewline.model.text import headline
from crewline.model.updating import Merged
from crewline.model.workflow import Step


@dataclass(frozen=True)
class Cursor:
    """A position in the workflow. It hands out the keys of checkpoints.

    Every interpretation builds its cursors again, so a cursor may depend only on recorded results.
    """

    history: History
    frame: Frame
    path: str = ""
    step: str = ""
    task: Task | None = None
    author: str = ""
    """The role whose work is being checked."""
    guidance: list[str] = field(default_factory=list)
    """People's answers and reasons that apply here, oldest first."""
    earlier_steps: Sequence[Step] = ()
    has_author: bool = False
    """Whether a rejection has an earlier step to go back to."""
    rejection: str = ""
    """A person's reason for a rejection, while the rejected steps run again."""
    in_arm: bool = False
    on_stuck: Policy = Policy.ASK
    """What to do when the step's checks keep failing."""
    update: Merged | None = None
    """The merge that is being resolved, during an update of the branch."""

    @classmethod
    def top(cls, run: Run, step: str = "") -> "Cursor":
        """The cursor at the top level of the run's workflow."""
        name, frozen = run.state.started.workflow, run.frozen
        text = run.state.started.input if frozen.text is None else frozen.text
        autonomy = frozenset({run.crew.workflows[name].autonomy})
        return cls(History(run), Frame(name, text, frozen.inputs, autonomy), step=step)

    def inside(self, path: str, frame: Frame) -> "Cursor":
        """The cursor for nested steps. Guidance that is given inside them does not leak out."""
        return replace(self, path=path, frame=frame, guidance=[*self.guidance])

    def arm(self, path: str) -> "Cursor":
        """The cursor for steps that run beside others, and so count their keys and calls separately."""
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
    def feedback_count(self) -> int:
        """How many answers, reasons and notes people have given for this work."""
        return len(self.guidance) + len(self.run.state.steering.notes_for(self.task_id))

    @property
    def first_pass(self) -> str:
        """A name for the current step that stays the same when the step runs again."""
        return keys.first_pass(self.path + self.step)

    def key(self, name: str) -> str:
        """Hand out a new key.

        Uses are counted by name and not by position, so that a later release can add steps to a waiting run.
        """
        run, marks = self.run, keys.marks(self.history.late_changes, self.attempt.number)
        key = keys.counted(*self._use(name, marks), marks)
        if not run.state.is_older(key, self.history.last_change):
            return key
        # This key was recorded before the work last changed, by an earlier release or by the run that is
        # being replayed. It is about other work, so skip it.
        if item := run.state.asked.get(key):
            run.ledger.record(Decided(item=item.id, decision=Decision(choice=Choice.EXPIRE, by="later work")))
        return self.key(name)

    def begin(self, name: str) -> str:
        """Hand out a new key, at a point where steering commands take effect.

        A command can stop the run only at a key with no record, and a command is never taken back. Every
        later interpretation therefore stops at the same key, without needing a checkpoint.
        """
        key, state = self.key(name), self.run.state
        if key not in state.checkpoints and key not in state.asked:
            self.check_steering()
        self.follow_crew(key)
        return key

    def begin_check(self, name: str) -> str:
        """Like `begin`, for a check. It also raises `MissedNote` if the author has a note to read first."""
        key = self.key(name)
        if not self.run.ledger.has(key):
            self.check_notes_seen()
            self.check_steering()
        self.follow_crew(key)
        return key

    @property
    def is_superseded(self) -> bool:
        """Whether a person has skipped, taken or restarted the task since this attempt began."""
        state = self.run.state
        is_blocked = self.task is not None and state.tasks[self.task.id].held_by is not None
        return is_blocked or state.steering.attempt_of(self.task_id) > self.attempt.number

    def check_steering(self) -> None:
        """Stop this step if a steering command has made it pointless."""
        if self.is_superseded:
            raise Superseded
        if self.run.must_start_over:
            raise Waiting  # the next interpretation starts from the top

    def check_notes_seen(self) -> None:
        """Raise `MissedNote` if the task's author has not seen a note.

        A note that arrived after this attempt ended is for the next attempt, and must not change where this
        one ends.
        """
        if not (self.task and self.author):
            return
        steering = self.run.state.steering
        notes = steering.notes_for(self.task.id, after=self.attempt.last_note_seen(self.author))
        end = steering.next_restart(self.task.id, self.attempt.number)
        if notes and (end is None or notes[0].number < end.number):
            raise MissedNote

    def follow_crew(self, key: str) -> None:
        """From here on, use the crew under which this key was recorded."""
        number = self.run.state.crew_of(key)
        if number > len(self.run.earlier_crews):
            self.history.run = self.run.progress.crews[number]

    def under_latest_crew(self) -> "Cursor":
        """A cursor for describing a new job. Its history is a copy, so it must not hand out keys."""
        return replace(self, history=replace(self.history, run=self.run.progress.crews[-1]))

    def inner_path(self) -> str:
        """A new path for the steps inside the current step."""
        return keys.inner_path(self.path, self.step, passes=self._use("")[1])

    def _use(self, name: str, marks: str = "") -> tuple[str, int]:
        stem = keys.stem(self.run.progress.epoch, self.path, self.step, name)
        self.history.key_uses[stem, marks] += 1
        return stem, self.history.key_uses[stem, marks]

    def values(self) -> dict[str, object]:
        """The values that templates can read."""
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
        """Render the words of an argv command.

        A shell command is never templated, which prevents injection.
        """
        return command if isinstance(command, str) else [self.render(word) for word in command]

    async def head(self, before: Callable[[Run], None] | None = None) -> str:
        """The branch's head when the run first passed this point. `before` is called first, and may raise."""

        def now() -> Commit:
            if before:
                before(self.run)
            self.run.check_branch()
            return Commit(commit=self.run.queue.head)

        return (await self.run.ledger.checkpoint(self.begin("head"), Commit, now)).commit

    def degrade(self, policy: Policy, instead: str, cause: str, role: str = "") -> None:
        """Record that a failure policy let the step continue with less than it was meant to have."""
        where = f"{self.task_id}, {self.step}" if self.task else self.step
        key, text = self.key(f"{role}degraded"), f"{where}: {instead}, since {headline(cause, 300)}"
        self.run.ledger.record(Degraded(key=key, task=self.task_id, policy=policy, text=text))
