"""The JSON that `--json` prints for a run. Scripts rely on it: add fields, and never change one."""

from crewline.model.base import Record
from crewline.model.criteria import CriterionState
from crewline.model.decisions import ItemKind
from crewline.model.events import EffectState
from crewline.model.states import Evidence, RunState, TaskState


class ItemJson(Record):
    """An item that waits for a person. The fields after `text` are left out where they don't apply."""

    id: str
    """The item's id, which changes with its content."""
    kind: ItemKind
    """Why it waits."""
    task: str | None
    """The id of its task, or null if it is about the whole run."""
    text: str
    """The question, the document or the problem."""
    recommendation: str | None = None
    """The answer that an interviewer recommends."""
    base: str | None = None
    """With `commit`, the diff that the item is about."""
    commit: str | None = None
    """The commit with the work that the item is about."""
    sources: list[str] = []
    """The sources that the agent named."""
    warnings: list[str] = []
    """What to know before you decide."""
    expires_at: str | None = None
    """When the item expires, in ISO 8601."""


class CriterionJson(Record):
    """One acceptance criterion of a task."""

    text: str
    """The criterion."""
    state: CriterionState
    """How well tests show it."""
    tests: list[str]
    """The tests that the developer named for it."""


class TaskJson(Record):
    """One task of the run."""

    id: str
    """The task's id."""
    title: str
    """Its title."""
    state: TaskState
    """The task's state."""
    evidence: Evidence | None
    """How well tests show its change, or null if it has not landed."""
    commit: str | None
    """Its commit on the run's branch, or null."""
    reason: str | None
    """Why it waits or did not land, or null."""
    criteria: list[CriterionJson]
    """Its criteria. A task with none of its own has those of the spec that it covers."""


class EffectJson(Record):
    """One effect that the run has reached."""

    step: str
    """The id of its step."""
    key: str
    """The `CREWLINE_KEY` that its commands get."""
    state: EffectState
    """What became of it."""


class RunJson(Record):
    """A run, as `run`, `resume`, `status` and `replay` print it with `--json`. `runs` prints a list of them.

    ```sh
    crewline status --json | jq -r '.waiting[].text'
    ```

    Standard output has only this document, and progress goes to standard error. Later releases may add fields
    and values.
    """

    schema_version: int
    """The version of this format, which is 1."""
    run: str
    """The run's id."""
    workflow: str
    """The name of its workflow."""
    state: RunState
    """The run's state."""
    reason: str | None
    """Why it failed or stopped, or null."""
    branch: str | None
    """The run's branch in your repository, or null if it has none."""
    pull_request: str | None
    """The address of its final pull request, or null."""
    cost_usd: float | None
    """The cost of all calls in dollars, or null if no call reported one."""
    tokens: int | None
    """The input and output tokens of all calls, or null if no backend counted them."""
    warnings: list[str]
    """What to check. A doubt about landed work starts with its task's id."""
    degraded: list[str]
    """A sentence for each fallback, old result or skipped step that the run continued with."""
    effects: list[EffectJson]
    """The effects that it has reached."""
    paused_until: str | None
    """When a backend's usage limit or back-off ends, in ISO 8601, or null."""
    waiting: list[ItemJson]
    """The items that wait for a person."""
    tasks: list[TaskJson]
    """Its tasks."""
