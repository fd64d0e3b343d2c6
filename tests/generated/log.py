"""What the agents, the gates, the person and git saw of one play, in order. The invariants judge this."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

STAMP = re.compile(r"stamp-[0-9a-f]{8}")
"""Marks each change by an agent, so that a tree shows which calls it came from."""
NOTE = re.compile(r"note-[0-9a-f]{8}")
"""Marks each answer, reason and finding, so that a prompt shows which of them it includes."""
START, LANDING, MEND = "start", "landing", "mend"
"""In place of a step's id, for what the engine adds to a task."""
HAND = "hand"
"""In place of a step's id, for a person's own work."""
UPDATE = "update"
"""In place of a step's id, for an update of the branch."""


@dataclass(frozen=True)
class At:
    """One step, in one task and one item of each loop around it."""

    task: str | None
    step: str
    place: str = ""

    @classmethod
    def named(cls, word, text, task):
        found = re.search(rf"{word} (s\d+) at (top(?:\.[xy])*)", text)
        return found and cls(task, *found.groups())

    def __str__(self):
        return " ".join(filter(None, [self.task, self.step, self.place and f"at {self.place}"]))


@dataclass
class Call:
    key: str
    at: At
    role: str
    prompt: str
    files: dict[str, str]
    """The tree that it was given."""
    move: str
    stamp: str
    began: int
    """The log's length when the driver decided to start it."""
    ended: int | None = None
    """The log's length when it finished. None if it was cut off."""
    was_adopted: bool = False

    def __str__(self):
        end = " (adopted)" if self.was_adopted else " (cut off)" if self.ended is None else ""
        return f"call     {self.at}: {self.role}: {self.move}{end}  [{self.key}]"


@dataclass
class GateRun:
    key: str
    task: str | None
    files: dict[str, str]
    green: dict[str, bool]
    """By the command's first word."""
    at: At | None
    """The step that a command names."""
    ended: int | None = None
    was_recorded: bool = False

    def __str__(self):
        said = ", ".join(f"{name} {'green' if green else 'RED'}" for name, green in self.green.items())
        return f"gates    {said}{' (cut off)' if self.ended is None else ''}  [{self.key}]"


@dataclass
class Verdict:
    """A person's decision on an item."""

    key: str
    kind: str
    at: At
    choice: str
    """One of approve, edit, answer, reject (with a reason), refuse (with none) and raise (a budget)."""
    note: str
    files: dict[str, str]
    """The tree that the item showed."""
    is_live: bool

    @property
    def is_yes(self):
        return self.kind == "approval" and self.choice in ("approve", "edit")

    def __str__(self):
        return f"person   {self.at}: {self.kind}: {self.choice}{' (live)' * self.is_live}  [{self.key}]"


@dataclass
class Amendment:
    number: int

    def __str__(self):
        return f"person   amends the spec ({self.number})"


@dataclass
class Command:
    """A steering command that was accepted."""

    kind: str
    ordinal: int
    moment: str
    """The run was live, stopped, killed or ended."""
    note: str
    """What a `tell` says, or what marks the prompts of a new crew."""
    action: object = None
    tasks: Sequence[str] = ()
    stamp: str = ""
    """The stamp of the work that a `give` hands in."""
    list_step: str = ""
    """The `tasks` step of that work."""
    gates: Sequence[str] = ()
    """The gates of a new crew, if they differ from the first crew's."""

    def has(self, flag):
        return getattr(self.action, flag, False)

    def __str__(self):
        flags = [f"--{flag}" for flag in ("now", "keep_dependents", "fresh", "of_run") if self.has(flag)]
        needs = self.action.new.depends_on if self.kind == "add" else []
        words = [self.kind, *self.tasks, *flags, *(f"--after {id_}" for id_ in needs)]
        return f"COMMAND  {self.ordinal}: {' '.join(words)} ({self.moment})"


@dataclass
class Resume:
    """A person starts a driver."""

    def __str__(self):
        return "resume"


@dataclass
class Commit:
    task: str | None
    files: dict[str, str]
    stamps: set[str]
    """The stamps that its parent lacks."""


@dataclass
class Landing:
    """One move of the run's branch."""

    commits: list[Commit]

    def __str__(self):
        return f"landing  {', '.join(commit.task or '(a step)' for commit in self.commits)}"


@dataclass
class Rebase:
    """The move of the run's branch to a new base."""

    before: dict[str, str]
    files: dict[str, str]
    is_only_the_base: bool

    def __str__(self):
        return "rebase"


@dataclass
class Kill:
    moment: str

    def __str__(self):
        return f"KILL     {self.moment}"


@dataclass
class Stop:
    """A driver returned."""

    state: str
    shown: dict[str, tuple[str, At]]
    """The kind and the step of each waiting item, by its key."""
    open_tasks: set[str]

    def __str__(self):
        return f"stop     {self.state} {list(self.shown) or ''}"


class Log:
    def __init__(self, repository, branch):
        self.entries = []
        self.ordinals = {}
        """Each command's place among the commands, by its number."""
        self.bases = []
        """The commits that `update` has named."""
        self._repository, self._reflog, self._read = repository, repository.reflog(branch), 0

    def add(self, entry):
        self.watch_branch()
        self.entries.append(entry)
        return entry

    def steady(self, key):
        """The key with command numbers replaced by ordinals, so that it is equal in every play of the seed.

        Landings use up numbers too, and timing decides how many.
        """
        return re.sub(r"(try|_update/)(\d+)", lambda found: f"{found[1]}{self.ordinals[int(found[2])]}", key)

    def finish(self, job):
        self.watch_branch()
        job.ended = len(self.entries)

    def watch_branch(self):
        """Logs the moves since the last look, and says whether there were any."""
        if not (self._read or self._reflog.exists()) or self._reflog.stat().st_size == self._read:
            return False
        new = self._reflog.read_bytes()[self._read :]
        self._read += len(new)
        moves = [line.split()[:2] for line in new.decode().splitlines()]
        landings = [self._move(old, tip) for old, tip in moves if old.strip("0")]
        self.entries += landings
        return bool(landings)

    def _move(self, old, tip):
        before, files = self._repository.files(old), self._repository.files(tip)
        if any(name.startswith("base-") for name in files.keys() - before.keys()):
            return Rebase(before, files, tip in self.bases)
        return Landing(self._repository.commits(old, tip))

    def of(self, kind):
        return [entry for entry in self.entries if isinstance(entry, kind)]

    def numbered(self, kind):
        return [(number, entry) for number, entry in enumerate(self.entries) if isinstance(entry, kind)]


def stamps(files):
    """The stamps in these files."""
    return set(STAMP.findall(" ".join(files.values())))
