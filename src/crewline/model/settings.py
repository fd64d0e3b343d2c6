"""The keys of .ai/crewline.yaml."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Literal, Self

from pydantic import (
    Field,
    JsonValue,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from crewline.model.base import Command, Form, Texts
from crewline.model.forge import ForgeSettings
from crewline.model.habits import GitSettings
from crewline.model.packages import as_folder, as_glob
from crewline.model.secrets import is_secret_name, mask
from crewline.model.text import typed

KEPT_OUT = "[kept out of the journal]"
AUTO = "auto"
ONE_REVIEWER, TWO_REVIEWERS = ("change-reviewer",), ("code-reviewer", "spec-reviewer")
DATABASE_SCHEMES = ("postgresql://", "postgres://")
_TEST_NAME = re.compile(r"(\b|_)tests?(\b|_)|^pytest$", re.IGNORECASE)
_TEST_COMMAND = re.compile(
    r"CREWLINE_JUNIT|(^|[\s/])(pytest|unittest|jest|vitest|mocha|phpunit|pest|node --test"
    r"|(go|cargo|make|npm|pnpm|yarn|composer|mvnw?|manage\.py)( -\S+| run)* test)(\s|$)"
)


class Tier(StrEnum):
    JUNIOR = "junior"
    MIDDLE = "middle"
    SENIOR = "senior"
    CRITICAL = "critical"


class Effort(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    XHIGH = "xhigh"
    MAX = "max"


class BackendKind(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"
    OPENCODE = "opencode"
    API = "api"
    COMMAND = "command"
    ACP = "acp"


class SandboxMode(StrEnum):
    AUTO = "auto"
    REQUIRE = "require"
    NONE = "none"


class BackendSettings(Form):
    kind: BackendKind
    """Which agent this is."""
    run: Command | None = None
    """The program. Required for `command` and `acp`; for a CLI it replaces the executable's name."""
    model: str | None = None
    """The model for calls whose role and tier name none. Required for `api`, as `provider:name`."""
    env: dict[str, str | None] = {}
    """Variables for the agent. An empty value removes an inherited one."""
    fallback: str | None = None
    """The backend that takes its calls while its circuit breaker is open."""
    parallel: PositiveInt | None = None
    """How many calls it may have at once, over all runs and workers."""

    def without_secrets(self) -> Self:
        env = {
            name: KEPT_OUT if value and (is_secret_name(name) or mask(value) != value) else value
            for name, value in self.env.items()
        }
        return self.model_copy(update={"env": env})

    def with_secrets_of(self, own: Self | None) -> tuple[Self, list[str]]:
        """Also gives the names of those that `own` lacks."""
        known = own.env if own else {}
        lacking = sorted(name for name, value in self.env.items() if value == KEPT_OUT and name not in known)
        env = {
            name: known[name] if value == KEPT_OUT else value
            for name, value in self.env.items()
            if name not in lacking
        }
        return self.model_copy(update={"env": env}), lacking


class McpServer(Form):
    run: list[str] | None = None
    """The program of a server that speaks on standard input and output."""
    url: str | None = None
    """The address of one that speaks HTTP."""
    env: dict[str, str] = {}
    """Variables for the program."""

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if bool(self.run) == bool(self.url):
            raise ValueError('an MCP server has either "run" or "url"')
        return self

    def filled(self, variables: Mapping[str, str]) -> Self:
        """With each `${NAME}` that is set replaced, so that settings need hold no secret."""

        def fill(text: str) -> str:
            return re.sub(r"\$\{(\w+)\}", lambda found: variables.get(found[1], found[0]), text)

        env = {name: fill(value) for name, value in self.env.items()}
        run, url = self.run and [*map(fill, self.run)], self.url and fill(self.url)
        return self.model_copy(update={"run": run, "url": url, "env": env})


class TierSettings(Form):
    backend: str | None = None
    """The backend for tasks of this tier."""
    model: str | None = None
    """The model for tasks of this tier."""
    effort: Effort | None = None
    """How hard that model thinks."""


class Gate(Form):
    name: str
    """What findings and reports call it."""
    run: Command
    """The command. Exit 0 is green."""
    fix: Command | None = None
    """A command that mends what this gate finds, such as a formatter."""
    tests: bool | None = None
    """Whether it runs the tests. By default it does if it is so named or starts a known test runner."""
    dir: str | None = None
    """The folder that it runs in, such as one package of a monorepo."""
    paths: list[str] = []
    """Globs. A task runs the gate only if it changes such a file. The final head always runs it."""
    serial: bool = False
    """Run it in one workspace at a time, for a gate that needs a fixed port or database."""
    sandbox: Literal["none"] | None = None
    """`none` runs this one gate outside the sandbox, with your rights, as for Docker or a cloud."""

    @field_validator("dir")
    @classmethod
    def _plain_folder(cls, folder: str | None) -> str | None:
        return as_folder(folder or "")

    @field_validator("paths")
    @classmethod
    def _plain_globs(cls, paths: list[str]) -> list[str]:
        globs = [*map(as_glob, paths)]
        return ["**", *globs] if globs and all(glob.startswith("!") for glob in globs) else globs

    @model_serializer(mode="wrap")
    def _without_unused(self, dump: SerializerFunctionWrapHandler) -> dict[str, object]:
        """Stored runs have keys that are digests of gates with neither field."""
        return {key: value for key, value in dump(self).items() if value or key not in ("dir", "paths")}

    @property
    def command_from_top(self) -> str:
        """What to type at the top of the repository. The shell stays there."""
        return f"(cd {typed([self.dir])} && {typed(self.run)})" if self.dir else typed(self.run)

    @property
    def leaves_sandbox(self) -> bool:
        return self.sandbox is not None

    @property
    def is_test(self) -> bool:
        if self.tests is not None:
            return self.tests
        return bool(_TEST_NAME.search(self.name)) or self.starts_test_runner

    @property
    def starts_test_runner(self) -> bool:
        return bool(_TEST_COMMAND.search(typed(self.run)))


class Limits(Form):
    fix_rounds: NonNegativeInt = 2
    """How often the same gate, check or failed call may be sent back for one task."""
    rounds: PositiveInt = 10
    """How many developer calls one task may take."""
    timeout_s: PositiveFloat = 3600
    """The longest that one agent call may take."""
    idle_s: PositiveFloat = 600
    """The longest that an agent may be silent outside a tool call."""
    gate_timeout_s: PositiveFloat = 1800
    """The longest that a gate, `setup` or an agent's tool call may take."""
    mutants_s: NonNegativeFloat = 300
    """How long one proof may spend on trying the tests with wrong changes. 0 turns that off."""
    budget_usd: NonNegativeFloat | None = None
    """No new agent call starts once the run has cost this much."""
    budget_tokens: NonNegativeInt | None = None
    """No new agent call starts once the run has used this many tokens, cached ones included."""
    breaker_failures: PositiveInt = 3
    """How many failed calls in a row open a backend's circuit breaker."""
    breaker_s: PositiveFloat = 300
    """How long it then stays open."""

    def within(self, seconds: float) -> Self:
        """For a job that has so long until the run's deadline."""
        left = max(seconds, 0.1)
        return self.model_copy(
            update={name: min(getattr(self, name), left) for name in ("timeout_s", "gate_timeout_s")}
        )


class Settings(Form):
    version: Literal[1] = 1
    """The format of this file."""
    backend: str | None = None
    """The backend for every role that names none."""
    backends: dict[str, BackendSettings] = {}
    """Backends by name. `claude`, `codex` and `opencode` need no entry."""
    tiers: dict[Tier, TierSettings] = {}
    """The backend and model for each tier of task."""
    mcp_servers: dict[str, McpServer] = {}
    """MCP servers by name. A role gets those that it names."""
    setup: Command | None = None
    """Prepares a workspace. It runs again when a manifest or lock file changes."""
    carry: Texts = []
    """Ignored files, as globs, that are copied into each workspace and never committed."""
    gates: list[Gate] = []
    """Commands that must all pass before a task lands."""
    protect: Texts = []
    """Files that no agent may change without a waiver, added to the defaults."""
    test_files: Texts = []
    """Tests and their data, added to the usual layouts. A leading `!` takes files out."""
    harness_files: Texts = []
    """Files that decide how tests run, added in the same way."""
    tolerate_base_failures: bool = False
    """Let a task land with exactly those tests failing that failed before it."""
    hidden_tests: str | None = None
    """A folder of tests, outside the repository, that agents never see."""
    review: Texts = [*TWO_REVIEWERS]
    """The roles that review each task, side by side. `auto` stands for one or two, as the change needs."""
    test_changes: Literal["ask", "review"] = "ask"
    """Who decides on a change to existing tests that the task gave no leave for."""
    tdd: bool = False
    """Turn each task's criteria into tests first, unless the task says otherwise."""
    vars: dict[str, JsonValue] = {}
    """Replaces the `vars` of the same names in workflows."""
    notify: Command | None = None
    """Told when something waits for a person, and when the run ends.

    A command or, with the extra `notify`, one Apprise URL or a list of them.
    """
    parallel: PositiveInt = 2
    """How many tasks are worked on at once."""
    git: GitSettings = GitSettings()
    """How branches are named and commits are worded."""
    forge: ForgeSettings = ForgeSettings()
    """Where issues and pull requests go."""
    database: str | None = Field(None, exclude=True)  # it may hold a password, so no run stores it
    """The address of a PostgreSQL database, to share runs between machines."""
    sandbox: SandboxMode = SandboxMode.AUTO
    """Whether agents and gates run in a sandbox."""
    network: list[str] | None = None
    """The only hosts that a sandboxed command may reach, such as `*.example.com`. By default, all."""
    limits: Limits = Limits()
    """Bounds on rounds, time and cost."""

    @property
    def test_gates(self) -> list[Gate]:
        return [gate for gate in self.gates if gate.is_test]

    @property
    def has_auto_review(self) -> bool:
        return AUTO in self.review

    def reviewers(self, for_auto: Sequence[str] = (*TWO_REVIEWERS, *ONE_REVIEWER)) -> list[str]:
        """`review`, with these roles in place of `auto`. By default, every role that may review."""
        names = (name for each in self.review for name in (for_auto if each == AUTO else [each]))
        return list(dict.fromkeys(names))

    @property
    def test_change_reviewer(self) -> str:
        return next(iter(self.reviewers()), "code-reviewer")
