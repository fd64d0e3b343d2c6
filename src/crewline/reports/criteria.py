"""The report's table of criteria, and what shows each."""

from collections import Counter
from collections.abc import Iterator

from crewline.journal.parts.tasks import TaskView
from crewline.journal.state import RunView
from crewline.model.criteria import Criterion, CriterionState
from crewline.model.states import TaskState
from crewline.model.text import some
from crewline.reports.markup import escaped, table

MOST_TESTS = 5
"""That the table names for one criterion."""
LEGEND = (
    "A criterion is *proven* if a test that was named for it failed before the change and passes now, and "
    "*checked* if its tests pass, but did before or are weak. "
    "An *untested* one rests on a developer's or a reviewer's word."
)


def own_criteria(task: TaskView) -> list[Criterion]:
    """Those of the spec that it serves, if it has none of its own."""
    return [_traced(task, text) for text in task.row.criteria or task.row.serves]


def criteria_section(view: RunView, of_specs: list[str]) -> Iterator[str]:
    """The specs' criteria, then the own criteria of each task that serves none of those."""
    tasks, states = list(view.tasks.values()), view.task_states()
    owners = [(each, [task for task in tasks if each in task.row.serves]) for each in of_specs]
    for task in tasks:
        if not set(task.row.serves) & set(of_specs):
            owners += [(each, [task]) for each in task.row.criteria or [task.row.title]]
    rows, counts = [], Counter[str]()
    for text, serving in owners:
        traces = [_traced(task, text) for task in serving]
        word, cell = _gap({task.row.id: states[task.row.id][0] for task in serving}) or _result(
            serving, traces
        )
        counts[word] += 1
        rows.append(
            [
                escaped(text),
                cell,
                ", ".join(escaped(task.row.id) for task in serving),
                ", ".join(task.end.commit[:8] for task in serving if task.end and task.end.commit),
                escaped(some([*dict.fromkeys(test for each in traces for test in each.tests)], MOST_TESTS)),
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


def _traced(task: TaskView, text: str) -> Criterion:
    traces = task.end.criteria if task.end else []
    return next((each for each in traces if each.text == text), Criterion(text=text))


def _gap(states: dict[str, TaskState]) -> tuple[str, str] | None:
    """The word and the cell for a criterion whose tasks have not all landed."""
    open_ = {id_: state for id_, state in states.items() if state is not TaskState.DONE}
    if states and not open_:
        return None
    word = "not delivered" if set(open_.values()) == {TaskState.SKIPPED} else "not met"
    gaps = [f"{escaped(id_)} is {state}" for id_, state in open_.items()] or ["no task covers it"]
    return word, f"**{word}**: {', '.join(gaps)}"


def _result(serving: list[TaskView], traces: list[Criterion]) -> tuple[str, str]:
    if all(task.row.done for task in serving):
        return "done earlier", "marked done before this run"
    if not any(task.row.criteria or task.row.serves for task in serving):
        return "landed", "landed, with no criteria to trace"
    best = max(traces, key=lambda each: list(CriterionState).index(each.state))
    problems = "; ".join(
        each.problem or f"{task.row.id} named no test"
        for task, each in zip(serving, traces, strict=True)
        if each.problem or (best.tests and not each.tests)
    )
    return best.state, result_cell(best.model_copy(update={"problem": problems}))
