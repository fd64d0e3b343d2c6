"""For `--dry-run`: counts the agent calls that a run makes if everything passes at the first try."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pydantic import JsonValue

from crewline.backends.models import model_for
from crewline.model.casting import cast, reviewers_for
from crewline.model.checks import AgentCheck
from crewline.model.frozen import Frozen
from crewline.model.settings import Tier, TierSettings
from crewline.model.syntax.templates import BadTemplate, evaluate, is_true
from crewline.model.task import Task
from crewline.model.workflow import AgentStep, CallStep, ForEachStep, ParallelStep, Step, TasksStep

_RAN: JsonValue = {"ran": True}
"""A placeholder for a step's result, so that a condition can ask whether the step ran."""


@dataclass
class Forecast:
    frozen: Frozen
    calls: Counter[tuple[str, TierSettings]] = field(default_factory=Counter)
    """The number of calls, by role and by its backend and model."""
    tasks: int = 0
    has_unknown_list: bool = False
    """Whether a list of tasks or items is only made during the run. It counts as one entry here."""

    @classmethod
    def of(cls, frozen: Frozen, workflow: str, text: str) -> "Forecast":
        forecast = cls(frozen)
        names = {"input": frozen.text or text, "inputs": frozen.inputs, "vars": frozen.crew.vars_of(workflow)}
        forecast._follow(frozen.crew.workflows[workflow].steps, _Position(names | {"steps": {}}, is_top=True))
        return forecast

    def _follow(self, steps: Sequence[Step], place: "_Position") -> None:
        for step in steps:
            does_run = self._is_met(step.condition, place)
            if does_run:
                self._count(step, place)
            place.results[step.id] = _RAN if does_run else {}

    def _is_met(self, condition: str | None, place: "_Position") -> bool:
        crew = self.frozen.crew
        run: dict[str, object] = {"landed": self.tasks, "findings": []}
        run |= {"auto_review": crew.settings.has_auto_review, "own_workflows": crew.own_workflows}
        try:
            return condition is None or is_true(condition, {**place.names, "run": run})
        except BadTemplate:  # it depends on a result
            return False

    def _count(self, step: Step, place: "_Position") -> None:
        match step:
            case AgentStep():
                self._count_agent(step, place.task)
            case TasksStep():
                for task in self._tasks(step, place):
                    self._follow(step.each, place.of_task(task, self.frozen.crew.settings.tdd))
                    self.tasks += 1
            case CallStep():
                self._follow(
                    self.frozen.crew.workflows[step.workflow].steps, self._inside_subworkflow(step, place)
                )
            case ForEachStep():
                items = _value_if_known(step.for_each, place.names)
                self.has_unknown_list |= not isinstance(items, list)
                for item in items if isinstance(items, list) else [None]:
                    self._follow(
                        step.steps, replace(place, names={**place.names, "item": item}, is_top=False)
                    )
            case ParallelStep():
                self._follow(step.parallel, place)

    def _count_agent(self, step: AgentStep, task: Task | None) -> None:
        crew = self.frozen.crew
        # Outside a task, `work` may change nothing, and then there is nothing to review.
        has_product = task is not None or crew.roles[step.agent].contract not in (None, "work")
        if not step.check_first:
            self._call(step.agent, task.tier if task else None)
        for check in step.until:
            if isinstance(check, AgentCheck) and (has_product or check.since is not None):
                self._call(check.agent, None)
            elif check == "reviews" and has_product:
                for name in reviewers_for(crew.settings, task.tier if task else None):
                    self._call(name, None)

    def _call(self, name: str, tier: Tier | None) -> None:
        crew = self.frozen.crew
        chosen = cast(crew.settings, crew.roles[name], tier)
        model = model_for(crew.roles[name], crew.backend(chosen.backend), chosen.model)
        self.calls[name, chosen.model_copy(update={"model": model})] += 1

    def _tasks(self, step: TasksStep, place: "_Position") -> list[Task]:
        if place.is_top and step.id in self.frozen.tasks:
            return [task for task in self.frozen.tasks[step.id] if not task.done]
        self.has_unknown_list = True
        return [Task(id="planned", title="")]

    def _inside_subworkflow(self, step: CallStep, place: "_Position") -> "_Position":
        crew = self.frozen.crew
        inputs = {name: each.default for name, each in crew.workflows[step.workflow].inputs.items()}
        inputs |= {name: _value_if_known(given, place.names) for name, given in step.given.items()}
        names = {
            "input": _value_if_known(step.input, place.names),
            "inputs": inputs,
            "vars": crew.vars_of(step.workflow),
        }
        return _Position({**place.names, **names, "steps": {}}, place.task)


@dataclass(frozen=True)
class _Position:
    """Where in the workflow the count has got to."""

    names: Mapping[str, object]
    """The template variables whose values are known before the run."""
    task: Task | None = None
    is_top: bool = False

    @property
    def results(self) -> dict[str, JsonValue]:
        results = self.names["steps"]
        assert isinstance(results, dict)
        return results

    def of_task(self, task: Task, usual_tdd: bool) -> "_Position":
        fields = task.model_dump(mode="json") | {"tdd": usual_tdd if task.tdd is None else task.tdd}
        return _Position({**self.names, "task": fields, "steps": dict(self.results)}, task)


def _value_if_known(value: JsonValue, names: Mapping[str, object]) -> JsonValue:
    try:
        return evaluate(value, names) if isinstance(value, str) else value
    except BadTemplate:
        return ""
