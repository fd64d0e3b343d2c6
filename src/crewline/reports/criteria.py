"""The report's table of acceptance criteria, each with its task, commit and tests."""

from collections import Counter
from collections.abc import Iterator

from crewline.journal.parts.tasks import TaskView
from crewline.journal.state import RunView
from crewline.model.criteria import Criterion, CriterionState
from crewline.model.states import TaskState
from crewline.model.text import some
from crewline.reports.markup import escaped, table
from crewline.reports.wording import state_phrase

MOST_TESTS = 5
"""How many tests the table names for one criterion."""
LEGEND = (
    "*Proven*: a test named for the criterion failed before the change and passes now. "
    "*Checked*: its tests pass, but they are weak or passed before the change too. "
    "*Untested*: there is only a developer's or a reviewer's word for it."
)


def own_criteria(task: TaskView) -> list[Criterion]:
    """The task's criteria with their results. A task with none takes the spec's criteria that it covers."""
    return [_result_for(task, text) for text in task.row.criteria or task.row.serves]


def criteria_section(view: RunView, spec_criteria: list[str]) -> Iterator[str]:
    """The "Criteria" section: first the specs' criteria, then those of each task that covers none of them."""
    tasks, states = list(view.tasks.values()), view.task_states()
    owners = [(each, [task for task in tasks if each in task.row.serves]) for each in spec_criteria]
    for task in tasks:
        if not set(task.row.serves) & set(spec_criteria):
            owners += [(each, [task]) for each in task.row.criteria or [task.row.title]]
    rows, counts = [], Counter[str]()
    for text, serving in owners:
        results = [_result_for(task, text) for task in serving]
        serving_states = {task.row.id: states[task.row.id][0] for task in serving}
        word, cell = _not_landed(serving_states) or _landed_result(serving, results)
        tests = list(dict.fromkeys(test for each in results for test in each.tests))
        counts[word] += 1
        rows.append(
            [
                escaped(text),
                cell,
                ", ".join(escaped(task.row.id) for task in serving),
                ", ".join(task.end.commit[:8] for task in serving if task.end and task.end.commit),
                escaped(some(tests, MOST_TESTS)),
            ]
        )
    if rows:
        yield "## Criteria"
        yield f"Of {len(rows)}: {', '.join(f'{count} {word}' for word, count in counts.items())}. {LEGEND}"
        yield table(("criterion", "result", "task", "commit", "tests"), rows)


def result_cell(criterion: Criterion) -> str:
    is_untested = criterion.state is CriterionState.UNTESTED
    word = "**untested**" if is_untested else str(criterion.state)
    why = criterion.problem or ("no test was named" if is_untested else "")
    return f"{word}: {escaped(why)}" if why else word


def _result_for(task: TaskView, text: str) -> Criterion:
    results = task.end.criteria if task.end else []
    return next((each for each in results if each.text == text), Criterion(text=text))


def _not_landed(states: dict[str, TaskState]) -> tuple[str, str] | None:
    """The verdict and the table cell for a criterion whose tasks have not all landed. None if they have."""
    open_ = {id_: state for id_, state in states.items() if state is not TaskState.DONE}
    if states and not open_:
        return None
    word = "not delivered" if set(open_.values()) == {TaskState.SKIPPED} else "not met"
    gaps = [f"{escaped(id_)} {state_phrase(state)}" for id_, state in open_.items()] or ["no task covers it"]
    return word, f"**{word}**: {', '.join(gaps)}"


def _landed_result(serving: list[TaskView], results: list[Criterion]) -> tuple[str, str]:
    """The verdict and the table cell for a criterion whose tasks have all landed. The best result counts."""
    if all(task.row.done for task in serving):
        return "done earlier", "marked done before this run"
    if not any(task.row.criteria or task.row.serves for task in serving):
        return "landed with no criteria", "landed; the task has no acceptance criteria"
    best = max(results, key=lambda each: list(CriterionState).index(each.state))
    problems = "; ".join(
        each.problem or f"{task.row.id} named no test"
        for task, each in zip(serving, results, strict=True)
        if each.problem or (best.tests and not each.tests)
    )
    return best.state, result_cell(best.model_copy(update={"problem": problems}))
