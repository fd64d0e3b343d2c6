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
    """How strong an agent a task gets.

    After a failed round, a task moves up one tier, as far as `senior`.
    """

    JUNIOR = "junior"
    """For routine work. With `review: auto`, the documenter and the knowledge keeper use it if it is set."""
    MIDDLE = "middle"
    """The default."""
    SENIOR = "senior"
    """For hard work. With `review: auto`, the task gets two reviewers."""
    CRITICAL = "critical"
    """Also needs stronger evidence, and your approval to start and to land, even with `--yes`."""


class Effort(StrEnum):
    """How hard a model thinks."""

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
    """An agent program, and how to start it.

    ```yaml
    backends:
      claude: {model: opus, fallback: codex}
      mine: {kind: command, run: [python, /path/to/agent.py]}
    ```
    """

    kind: BackendKind
    """Which kind of agent this is. Optional if the backend is named after its kind."""
    run: Command | None = None
    """The program to start. Required for `command` and `acp`. For a CLI, it replaces the executable."""
    model: str | None = None
    """The model for calls whose role and tier name none. Required for `api`, as `provider:name`."""
    env: dict[str, str | None] = {}
    """Environment variables for the agent. A name with no value removes an inherited variable."""
    fallback: str | None = None
    """The backend that takes this one's calls while its circuit breaker is open.

    The breaker opens after `limits.breaker_failures` failed calls in a row, or after one usage limit or bad
    log-in. A context overflow or a cost limit does not count. All of the repository's runs then use the
    fallback, and are marked as degraded. The backend is tried again after `limits.breaker_s`, or when its
    usage limit resets. With no fallback, calls wait and try again.
    """
    parallel: PositiveInt | None = None
    """The most calls at once, over all of the repository's runs and workers."""

    def without_secrets(self) -> Self:
        env = {
            name: KEPT_OUT if value and (is_secret_name(name) or mask(value) != value) else value
            for name, value in self.env.items()
        }
        return self.model_copy(update={"env": env})

    def with_secrets_of(self, own: Self | None) -> tuple[Self, list[str]]:
        """Restore the secret variables from `own`. Also return the names of those that it lacks."""
        known = own.env if own else {}
        lacking = sorted(name for name, value in self.env.items() if value == KEPT_OUT and name not in known)
        env = {
            name: known[name] if value == KEPT_OUT else value
            for name, value in self.env.items()
            if name not in lacking
        }
        return self.model_copy(update={"env": env}), lacking


class McpServer(Form):
    """An MCP server, with either `run` or `url`. `${NAME}` in any value is read from your environment.

    ```yaml
    mcp_servers:
      tracker: {run: [tracker-mcp], env: {TRACKER_TOKEN: "${TRACKER_TOKEN}"}}
    ```
    """

    run: list[str] | None = None
    """The command that starts a server on standard input and output."""
    url: str | None = None
    """The address of an HTTP server."""
    env: dict[str, str] = {}
    """Environment variables for the command."""

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if bool(self.run) == bool(self.url):
            raise ValueError('an MCP server has either "run" or "url"')
        return self

    def filled(self, variables: Mapping[str, str]) -> Self:
        """A copy with each `${NAME}` that is set replaced by its value."""

        def fill(text: str) -> str:
            return re.sub(r"\$\{(\w+)\}", lambda found: variables.get(found[1], found[0]), text)

        env = {name: fill(value) for name, value in self.env.items()}
        run, url = self.run and [*map(fill, self.run)], self.url and fill(self.url)
        return self.model_copy(update={"run": run, "url": url, "env": env})


class TierSettings(Form):
    """The agent for the tasks of one tier.

    ```yaml
    tiers:
      junior: {model: sonnet}
      senior: {backend: claude, model: opus, effort: high}
    ```
    """

    backend: str | None = None
    """The backend for tasks of this tier."""
    model: str | None = None
    """The model for tasks of this tier."""
    effort: Effort | None = None
    """How hard the model thinks. Codex gets `xhigh` for `max`. OpenCode gets the value as a variant, which
    its provider may not have. Backends other than these and Claude Code ignore it.
    """


class Gate(Form):
    """A command that must pass before a task lands, such as the tests or a linter.

    ```yaml
    gates:
      - {name: lint, run: ruff check ., fix: ruff check --fix .}
      - {name: test, run: 'pytest --junitxml="$CREWLINE_JUNIT"'}
      - {name: web, run: npm test, dir: frontend, paths: [frontend/**]}
    ```

    Gates run in order, in a workspace. They inherit your environment, except forge tokens, model keys and
    cloud credentials. They also get these variables:

    - `CREWLINE_JUNIT`: where to write a JUnit XML report, from which the proof learns each test's result.
    - `CREWLINE_COVERAGE`: where to write a coverage report, which shows the changed lines that no test ran.
    - `CREWLINE_PORT`: a free port.
    - `CREWLINE_RUN` and `CREWLINE_TASK`: the ids of the run and of the task, if any.
    """

    name: str
    """The gate's name in messages and reports. It must be unique."""
    run: Command
    """The command. The gate is green if it exits with 0."""
    fix: Command | None = None
    """A command that fixes what the gate finds, such as a formatter. It runs before an agent is asked to."""
    tests: bool | None = None
    """Whether the gate runs tests. By default it does if its name has the word `test` or `tests`, if it
    starts a known test runner, or if it uses `$CREWLINE_JUNIT`.
    """
    dir: str | None = None
    """The folder that the gate and its `fix` run in, such as one package of a monorepo."""
    paths: list[str] = []
    """Globs, from the repository's root and not from `dir`. A task runs the gate only if it changes a file
    that matches. The gate always runs on the base and on the final head.
    """
    serial: bool = False
    """Run the gate in one workspace at a time, because it needs a fixed port or a shared database."""
    sandbox: Literal["none"] | None = None
    """`none` runs this gate outside the sandbox, as Docker or SSH may need. The agents' code then runs with
    your rights.
    """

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
        """Leave out an empty `dir` and `paths`. Stored runs have digests of gates that lack both fields."""
        return {key: value for key, value in dump(self).items() if value or key not in ("dir", "paths")}

    @property
    def command_from_top(self) -> str:
        """The shell command that runs the gate from the repository's root, and leaves the shell there."""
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
    """Bounds on rounds, time and cost.

    ```yaml
    limits: {fix_rounds: 3, budget_usd: 20}
    ```

    Times are in seconds, and don't count while the machine sleeps. When a budget is spent, no new call starts
    and the run waits for you. Calls that are running still finish, so a run can exceed its budget.
    """

    fix_rounds: NonNegativeInt = 2
    """How many times the same gate, check or failed call may send one task back, before it is stuck."""
    rounds: PositiveInt = 10
    """The most developer calls for one task, before it is stuck."""
    timeout_s: PositiveFloat = 3600
    """The longest that one agent call may take."""
    idle_s: PositiveFloat = 600
    """The longest that an agent may be silent outside a tool call."""
    gate_timeout_s: PositiveFloat = 1800
    """The longest that a gate, `setup` or an agent's tool call may take."""
    mutants_s: NonNegativeFloat = 300
    """How long one proof may spend running the tests on mutants. 0 turns mutants off."""
    budget_usd: NonNegativeFloat | None = None
    """The most that a run may cost, in dollars. It can't limit a backend that reports no cost."""
    budget_tokens: NonNegativeInt | None = None
    """The most tokens that a run may use. Cached input counts, so one call can use a million.

    A `command` backend reports no tokens, so this does not limit it.
    """
    breaker_failures: PositiveInt = 3
    """How many failed calls in a row open a backend's circuit breaker."""
    breaker_s: PositiveFloat = 300
    """How long a circuit breaker stays open."""

    def within(self, seconds: float) -> Self:
        """A copy whose time-outs end within `seconds`, the time left until the run's deadline."""
        left = max(seconds, 0.1)
        return self.model_copy(
            update={name: min(getattr(self, name), left) for name in ("timeout_s", "gate_timeout_s")}
        )


class Settings(Form):
    """A project's settings, in `.ai/crewline.yaml`. `crewline init` writes the file, and every key is
    optional.

    ```yaml
    backend: claude
    setup: uv sync --frozen
    gates:
      - {name: lint, run: ruff check .}
      - {name: test, run: 'pytest --junitxml="$CREWLINE_JUNIT"'}
    parallel: 4
    limits: {budget_usd: 20}
    ```

    A command is either text, which a shell runs, or a list, which runs with no shell. Globs are as in
    `.gitignore`. Letter case does not matter in keys. An unknown key is an error that names its file and
    line.
    """

    version: Literal[1] = 1
    """The version of this file's format."""
    backend: str | None = None
    """The backend for every role that names none. By default, the only entry of `backends`, or else the first
    of `claude`, `codex`, `opencode`, `copilot` and `cursor` that is installed.
    """
    backends: dict[str, BackendSettings] = {}
    """Agent programs, by name. `claude`, `codex`, `opencode`, `copilot` and `cursor` need no entry."""
    tiers: dict[Tier, TierSettings] = {}
    """The backend, model and effort for each tier of task."""
    mcp_servers: dict[str, McpServer] = {}
    """MCP servers, by name. A role gets only the servers that it names."""
    setup: Command | None = None
    """The command that prepares a workspace, such as `npm ci`. It runs again when a manifest or lock file
    changes. The workspace's `.venv/bin` and `node_modules/.bin` come first on `PATH`.
    """
    carry: Texts = []
    """Globs of git-ignored files to copy into each workspace, such as `.env`. Agents can read these files.
    They are never committed.
    """
    gates: list[Gate] = []
    """Commands that must all pass before a task lands."""
    protect: Texts = []
    """Globs of files that no agent may change without a waiver. They add to the defaults, such as `.ai/` and
    CI files.
    """
    test_files: Texts = []
    """Globs of tests and their data, added to the layouts that crewline knows. A leading `!` excludes files.
    """
    harness_files: Texts = []
    """Globs of files that decide how tests run, added in the same way as `test_files`."""
    tolerate_base_failures: bool = False
    """Let a task land although tests fail, if those same tests failed before it."""
    hidden_tests: str | None = None
    """A folder of tests outside the repository. They must pass too, and agents never see them."""
    review: Texts = [*TWO_REVIEWERS]
    """The roles that review each task, side by side. `[]` turns reviews off. `auto` uses one reviewer for a
    small change, and two for a large one or for a `senior` or `critical` task.
    """
    test_changes: Literal["ask", "review"] = "ask"
    """Who decides when a task changes existing tests without permission: you (`ask`), or the first reviewer
    (`review`).
    """
    tdd: bool = False
    """Have another role turn each task's criteria into failing tests first. A task's own `tdd` overrides
    this.
    """
    vars: dict[str, JsonValue] = {}
    """Overrides the workflows' `vars` of the same names, as in `vars: {specs: design}`."""
    notify: Command | None = None
    """A command or Apprise URLs, to tell you when something waits for you and when a run ends.

    ```yaml
    notify: notify-send crewline "$CREWLINE_MESSAGE"
    ```

    A command runs in the repository's root, outside the sandbox, for up to 30 seconds. If it fails, the run
    only warns. Its standard input is the run's JSON, with `event` and `item` added. It gets these variables:

    - `CREWLINE_EVENT`: `waiting`, `done`, `failed` or `cancelled`.
    - `CREWLINE_RUN` and `CREWLINE_ITEM`: the ids of the run and of the waiting item, if any.
    - `CREWLINE_MESSAGE`: one line for a person. It may contain an agent's words, so quote it.

    To reach a phone, install the extra `crewline[notify]`, and give one Apprise URL or a list. Each message
    has up to 1,000 characters of the waiting item.

    ```yaml
    notify: ["tgram://${CREWLINE_NOTIFY_TOKEN}/12345678"]
    ```

    Such a URL contains a token, so don't commit it. Either put `notify` in your personal settings, or use a
    variable named `CREWLINE_…_TOKEN`, which agents and gates don't inherit. Delivery has been tested only
    with a local server, never with a real service.
    """
    parallel: PositiveInt = 2
    """How many tasks are worked on at once."""
    git: GitSettings = GitSettings()
    """How branches are named and commits are worded."""
    forge: ForgeSettings = ForgeSettings()
    """Where issues and pull requests go."""
    database: str | None = Field(None, exclude=True)  # it may contain a password, so no run stores it
    """A `postgresql://` address, to share runs with workers. `CREWLINE_DATABASE_URL` overrides it. By
    default, the journal is a SQLite file in the repository's git directory.
    """
    sandbox: SandboxMode = SandboxMode.AUTO
    """Whether agents and gates run in a sandbox. `auto` uses one if this machine has one, and `require`
    refuses to start without one.
    """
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
        """The roles in `review`, with `for_auto` in place of `auto`. By default, all that may review."""
        names = (name for each in self.review for name in (for_auto if each == AUTO else [each]))
        return list(dict.fromkeys(names))

    @property
    def test_change_reviewer(self) -> str:
        return next(iter(self.reviewers()), "code-reviewer")
