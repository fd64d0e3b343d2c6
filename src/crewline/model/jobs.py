"""Jobs and their outcomes: plain JSON with commit and blob ids, and never a path of one machine."""

import re
from typing import Literal

from pydantic import JsonValue

from crewline.model.base import Command, Record, digest
from crewline.model.calls import Access, Conversation, Failure, Usage
from crewline.model.policy import Require
from crewline.model.settings import BackendSettings, Effort, Gate, Limits, McpServer, SandboxMode


def ref_folder(run: str, task: str | None) -> str:
    """Where under refs/crewline/ a task's work is kept. An id that is not valid in a ref gets a digest."""
    if task is None or re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,60}", task):
        return f"{run}/{task or '_run'}"
    return f"{run}/{re.sub(r'[^a-zA-Z0-9_]+', '-', task)[:40]}+{digest(task, length=6)}"


class Recipe(Record):
    """How a workspace is made ready."""

    setup: Command | None = None
    carry: list[str] = []
    import_roots: list[str] = []
    """Folders of the repository that the user's Python environment imports from their checkout."""
    sandbox: SandboxMode = SandboxMode.NONE
    network: list[str] | None = None
    """The only hosts that a sandboxed command may reach. None stands for all."""
    unreadable: list[str] = []
    """Folders, such as that of the hidden tests, that no job may see."""
    readable: list[str] = []
    """Parts of the user's checkout, such as a venv on PATH, that the sandbox shows."""


class Job(Record):
    run: str
    key: str
    task: str | None
    commit: str
    recipe: Recipe
    limits: Limits
    deadline: float | None = None
    """The run's deadline, in seconds since the epoch. It is absolute, since a job may wait in a queue."""

    @property
    def id(self) -> str:
        """The key in a form that is safe in a path and in a ref."""
        return digest(self.key)


class AgentJob(Job):
    role: str
    contract: str
    json_schema: dict[str, JsonValue] | None = None
    require: Require = Require()
    mcp_servers: dict[str, McpServer] = {}
    max_cost_usd: float | None = None
    """What is left of its role's limit."""
    attempt: int
    prompt: str
    """The id of the blob with the prompt."""
    attachments: dict[str, str] = {}
    """Blobs by file name, which the agent finds under .git/crewline/ in its workspace."""
    backend: BackendSettings
    backend_name: str = ""
    model: str | None
    effort: Effort | None = None
    access: Access
    tools: list[str] | None
    commands: list[Command]
    """The commands that the agent may run with `Access.EDIT`."""
    watch: bool = False
    """The agent's own interactive screen, in the user's terminal."""
    steering: int = 0
    """The number of the last steering command that the prompt reflects. A later one may end the call."""
    keeps_conversation: bool = False
    """A later call may want to continue this one."""
    conversation: Conversation | None = None
    """The conversation to continue. If it is lost, the call starts clean, so the prompt must be complete."""
    spared_workspaces: list[str] = []
    """Workspaces to avoid, because other tasks' conversations can continue only there."""
    skips_setup: bool = False


class AgentOutcome(Record):
    """What one agent call produced."""

    kind: Literal["agent"] = "agent"
    role: str
    read: str
    """The commit that the call started from."""
    commit: str
    """A commit of the files that the call left. It equals `read` if nothing changed."""
    result: dict[str, JsonValue] | None = None
    """Valid under the role's contract, with any `sources`, `confidence` and `warnings`."""
    failure: Failure | None = None
    text: str = ""
    """The end of its final message."""
    usage: Usage = Usage()
    adopted: bool = False
    """It finished just before a crash, and was not made again."""
    falls_over: bool = False
    """Its failure left the backend's breaker open, so the next call goes to the fallback."""
    conversation: Conversation | None = None
    continued: bool = False
    """The call continued an earlier call's conversation."""


class Trial(Record):
    """The options of a gate job that only needs the results of certain tests."""

    tests: list[str] = []
    """The tests to run, where the runner can select tests."""
    timeout_s: float
    """The time limit for each gate. It does not apply to `setup`."""


class GateJob(Job):
    gates: list[Gate]
    """Run in order in one workspace, so that one may use what another built."""
    stdin: str = ""
    fresh: bool = False
    """Use a workspace that was never used before."""
    hidden: str | None = None
    """Hidden tests to lay over the commit: a blob of JSON, from path to base64."""
    keep: bool = False
    """Give back what the commands changed, as a commit."""
    trial: Trial | None = None
    prepares_agent: bool = False
    """Also run `setup` in an agent's workspace meanwhile, since a call is about to need one."""


class GateRun(Record):
    name: str
    exit_code: int | None
    """None after a time-out."""
    log: str
    """Its output, as a blob."""
    tail: str
    """The end of that output."""
    inventory: str | None = None
    """The tests that it ran, as a blob."""
    coverage: str | None = None
    """The lines that its tests did not run, as a blob."""
    seconds: float = 0
    interrupted: bool = False
    """It has no exit code because its driver died."""
    may_go_on: bool = False
    """Its driver was on another machine, where it may still be running."""

    @property
    def green(self) -> bool:
        return self.exit_code == 0

    @property
    def verdict(self) -> str:
        if self.exit_code is None:
            return "timed out"
        return "passed" if self.green else f"failed with exit code {self.exit_code}"


class GateOutcome(Record):
    kind: Literal["gates"] = "gates"
    runs: list[GateRun]
    setup_failed: bool = False
    """`setup` failed, and is the only entry of `runs`."""
    commit: str | None = None
    """The files that a job with `keep` left."""
    remembered: bool = False
    """The outcome is reused from an earlier run of the gates on the same files."""

    def of(self, gate: str) -> GateRun | None:
        return next((run for run in self.runs if run.name == gate), None)

    @property
    def red(self) -> list[GateRun]:
        return [run for run in self.runs if not run.green]


class Effect(Record):
    """An `effect` step with its templates filled in."""

    key: str
    """The same on every try."""
    step: str
    task: str | None
    command: Command
    stdin: str
    check: Command | None
    undo: Command | None
    timeout_s: float
