"""A role: one responsibility, with its prompt."""

from enum import StrEnum

from crewline.model.base import Record, Texts
from crewline.model.contracts import Contract
from crewline.model.policy import Policy
from crewline.model.settings import Effort, Tier


class Layer(StrEnum):
    """Where a part of the crew comes from. Each layer overrides the ones before it.

    All layers have the same layout: `crewline.yaml`, `agents/`, `workflows/`, `rules/`, `templates/`,
    `commands/` and `contracts/`. A file replaces an earlier file of the same name. In `crewline.yaml`, a key
    replaces the same key; but `backends`, `tiers`, `mcp_servers`, `vars`, `git` and `limits` are merged entry
    by entry. Files are UTF-8, of up to 1 MB.
    """

    BUILTIN = "built-in"
    """What comes with crewline."""
    USER = "user"
    """Your personal folder: `~/.config/crewline/`, or `~/Library/Application Support/crewline/` on macOS."""
    PROJECT = "project"
    """The project's `.ai/`, as it is in your checkout, committed or not."""


class Knowledge(StrEnum):
    """The project's files that a role can have in its prompt.

    Each kind is cut to 8,000 characters. A file that does not fit is named, so that the agent can read it.
    """

    GLOSSARY = "glossary"
    """`CONTEXT.md`, and `CONTEXT-MAP.md` with the `CONTEXT.md` files that it points to."""
    DECISIONS = "decisions"
    """The decision records in `docs/adr/`, the highest number first."""
    MEMORY = "memory"
    """`.ai/memory.md`: lessons from objections that earlier runs repeated."""


class Role(Record):
    """A prompt with one responsibility, in a Markdown file anywhere under `.ai/agents/`.

    The format is that of a Claude Code subagent, with more keys. Only the body is required.

    ```markdown
    ---
    description: Checks that migrations can be rolled back
    contract: review
    ---
    You review database migrations. Report any that loses data or has no way back.
    ```

    Save this as `.ai/agents/migration-reviewer.md`, and set `review: [auto, migration-reviewer]` to have it
    review every task. A file named like a built-in role replaces that role, and inherits only its `contract`.

    Other tools' restrictions apply too: `disallowedTools`, `permission` and `readonly`. Their other keys are
    ignored, but a likely misspelling of a crewline key is an error.
    """

    name: str
    """The role's name in workflows and settings. By default, the file's name without `.md`."""
    description: str = ""
    """What the role is for."""
    contract: str | None = None
    """The result that it returns: `work`, `review`, `interview`, `document`, `plan`, or a contract of your
    own. By default, `review` where the role is a check, and otherwise `work`.
    """
    backend: str | None = None
    """The backend that plays the role. By default, the tier's or the project's."""
    model: str | None = None
    """The model, which overrides the tier's if the backend knows it. `inherit` means the default."""
    tier: Tier | None = None
    """The tier to use where the task names none."""
    effort: Effort | None = None
    """How hard its model thinks: `low`, `medium`, `high`, `xhigh` or `max`. It overrides the tier's. Any
    other value is ignored.
    """
    tools: list[str] | None = None
    """The tools that it may use, by Claude Code's names, as a list or separated by commas. By default, all
    that its job needs.
    """
    writes: list[str] | None = None
    """Globs of the files that it may change. By default, a `work` role may change any file, and other roles
    none. A reviewer never writes.
    """
    rules: Texts = []
    """The rules in its prompt, by name. `*`, the default, is all of your rules and none of the built-in ones.
    """
    knowledge: list[Knowledge] = []
    """Which of the project's knowledge files its prompt contains."""
    mcp_servers: list[str] = []
    """The MCP servers that it may use, by their names in the settings."""
    timeout_s: float | None = None
    """The longest that one of its calls may take, in seconds."""
    max_cost_usd: float | None = None
    """The most that it may cost in one task, or in one step outside the tasks. Only the `claude` and `api`
    backends can be stopped during a call. With others, an overrun is a warning.
    """
    on_failure: Policy | None = None
    """What happens when its calls keep failing. By default, a person is asked."""
    fallback: str | None = None
    """The role that takes over when its calls keep failing."""
    max_age_s: float | None = None
    """For `on_failure: last_good`, how old that result may be, in seconds."""
    prompt: str
    """The file's body."""
    layer: Layer = Layer.PROJECT
    file: str = ""

    @property
    def policy(self) -> Policy:
        return self.on_failure or (Policy.FALLBACK if self.fallback else Policy.ASK)

    @property
    def is_author(self) -> bool:
        """Whether it may change files as the role of an `agent` step."""
        return self.may_write(self.contract or Contract.WORK)

    def may_write(self, contract: str) -> bool:
        if contract == Contract.REVIEW:
            return False
        return contract == Contract.WORK if self.writes is None else bool(self.writes)
