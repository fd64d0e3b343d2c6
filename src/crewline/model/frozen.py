"""A run's own copy of all that decides it, made at its start."""

from crewline.model.base import Record
from crewline.model.crew import Crew
from crewline.model.jobs import Recipe
from crewline.model.task import Task
from crewline.model.workflow import AgentStep, TasksStep


class Frozen(Record):
    crew: Crew
    recipe: Recipe
    tasks: dict[str, list[Task]] = {}
    """By step, for each list that was known at the start."""
    sources: dict[str, str] = {}
    """The digest of each task file, by its absolute path, to notice a later edit."""
    edits_tests: list[str] = []
    hidden_tests: str | None = None
    """A blob, as for `GateJob.hidden`."""

    @property
    def task_files(self) -> set[str]:
        return {task.tracked for tasks in self.tasks.values() for task in tasks if task.tracked}

    def lands_code(self, workflow: str) -> bool:
        """Whether a run of it can change the branch."""
        for step in self.crew.workflows[workflow].steps:
            if isinstance(step, AgentStep) and self.crew.roles[step.agent].is_author:
                return True
            if isinstance(step, TasksStep) and not (step.id in self.tasks and self._all_done(step.id)):
                return True
        return False

    def _all_done(self, step: str) -> bool:
        return all(task.done for task in self.tasks[step])
