"""A run's own copy of its crew, tasks and inputs, made at its start."""

from pydantic import JsonValue

from crewline.model.base import Record, digest
from crewline.model.crew import Crew
from crewline.model.forge import Target
from crewline.model.jobs import Recipe
from crewline.model.task import Spec, Task


class Frozen(Record):
    crew: Crew
    recipe: Recipe
    tasks: dict[str, list[Task]] = {}
    """The tasks of each list that was known at the start, by the id of its step."""
    left_out: dict[str, str | None] = {}
    """The tasks of those lists that `--only` or `--once` left out: each id, with its tracked file."""
    sources: dict[str, str] = {}
    """The digest of each task file, by its absolute path, to notice a later edit."""
    specs: dict[str, list[Spec]] = {}
    """The documents beside each task list, by the list's file."""
    edits_tests: list[str] = []
    deadline: float | None = None
    """The run's deadline, in seconds since the epoch."""
    target: Target | None = None
    watch: bool = False
    """A task's first writing call is the agent's own interactive screen."""
    text: str | None = None
    """The content of the file that TEXT named, for a workflow that reads it."""
    inputs: dict[str, JsonValue] = {}
    date: str = ""
    """The day on which the run started, as YYYY-MM-DD."""
    hidden_tests: str | None = None
    """A blob, as for `GateJob.hidden`."""
    gates_version: str = ""
    """Empty while the gates and their workspaces are as at the run's start."""
    skips_futile_calls: bool = False
    """Whether calls that can't help are left out. False in older runs, whose journals may have such calls."""

    @property
    def gates_digest(self) -> str:
        gates = (gate.model_dump_json() for gate in self.crew.settings.gates)
        return digest(self.recipe.model_dump_json(), self.hidden_tests or "", *gates, length=8)

    @property
    def task_files(self) -> set[str]:
        own = (task.tracked for tasks in self.tasks.values() for task in tasks)
        return {file for file in (*own, *self.left_out.values()) if file}

    def with_settings(self, **changes: object) -> "Frozen":
        settings = self.crew.settings.model_copy(update=changes)
        return self.model_copy(update={"crew": self.crew.model_copy(update={"settings": settings})})

    def lands_code(self, workflow: str) -> bool:
        """Whether a run of the workflow can change the branch."""
        steps = self.crew.workflows[workflow].steps
        return self.crew.writes(
            [each for each in steps if not (each.id in self.tasks and self._all_done(each.id))]
        )

    def _all_done(self, step: str) -> bool:
        return all(task.done for task in self.tasks[step])
