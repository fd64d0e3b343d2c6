"""`from_forge` and `to_forge`: tasks from issues or review comments, and tasks as issues."""

from functools import partial
from graphlib import TopologicalSorter

from pydantic import JsonValue

from crewline.engine.forge import issues
from crewline.engine.forge.writes import Made, comment, repeatable
from crewline.engine.scope import Scope
from crewline.forges import text
from crewline.forges.reading import Reading, number_in, read_issues, read_reviews
from crewline.model.syntax.templates import evaluate, render
from crewline.model.task import Mode, Task
from crewline.model.tasklist import as_tasks
from crewline.model.text import headline
from crewline.model.workflow import FromForgeStep, ToForgeStep
from crewline.process.threads import blocking


async def from_forge_step(scope: Scope, step: FromForgeStep) -> JsonValue:
    run, number = scope.run, number_in(render(step.from_forge, scope.values()))
    is_pull = run.frozen.target and run.frozen.target.revises == number
    read = read_reviews if is_pull else read_issues
    found = await run.ledger.step(scope.key("read"), Reading, lambda: blocking(read, run.link, number))
    for warning in found.warnings:
        run.ledger.warn(warning)
    run.issues |= found.digests
    run.spec = (number, found.text)
    return found.model_dump(mode="json", include={"number", "text", "tasks"})


async def to_forge_step(scope: Scope, step: ToForgeStep) -> JsonValue:
    run, spec, place = scope.run, render(step.spec, scope.values()), f"_forge/{scope.path}{step.id}/"
    listed = evaluate(step.to_forge, scope.values())
    tasks = {
        task.id: task
        for task in as_tasks(step.id, listed if isinstance(listed, list) else [listed], scope.landed)
    }
    if not run.writes_to_forge:
        return {"number": 0, "text": spec, "tasks": [task.model_dump(mode="json") for task in tasks.values()]}
    parent = await issues.create(run, f"{place}spec", headline(spec).lstrip("# "), "", spec, ["prd"])
    label = f"prd-{parent.number}"
    await issues.ensure_label(run, label)
    await repeatable(run, f"{place}spec/label", partial(run.link.forge.add_label, parent.number, label))
    run.spec = (parent.number, spec)
    if run.amendment:
        await comment(
            run, f"{place}{run.epoch}spec", parent.number, "The spec was amended. It now reads:", spec
        )
        await _withdraw(scope, place)
    numbers: dict[str, int] = {}
    for id_ in TopologicalSorter({id_: task.depends_on for id_, task in tasks.items()}).static_order():
        if (task := tasks.get(id_)) and not (
            id_ in scope.landed and run.ledger.listed[id_].fingerprint == task.fingerprint
        ):
            blockers = "".join(f"\n- #{numbers[each]}" for each in task.depends_on if each in numbers)
            ours = f"Part of #{parent.number}." + (
                f"\n\n## Blocked by{blockers}\n\n## Task" if blockers else ""
            )
            labels = [label, *([text.READY] if task.mode is Mode.AFK else [])]
            issue = await issues.create(
                run, f"{place}{run.epoch}task/{id_}", task.title, ours, _body(task), labels
            )
            numbers[id_], run.issues[issue.number] = issue.number, issue.digest
    made: list[JsonValue] = [
        task.model_dump(mode="json") | {"issue": numbers.get(id_)} for id_, task in tasks.items()
    ]
    return {"number": parent.number, "text": spec, "tasks": made}


def _body(task: Task) -> str:
    criteria = "".join(f"\n- [ ] {each}" for each in task.criteria or task.serves)
    return task.body + (f"\n\n## Acceptance criteria{criteria}" if criteria else "")


async def _withdraw(scope: Scope, place: str) -> None:
    """The issues of the plan that an amendment replaced."""
    run = scope.run
    assert run.amendment
    epoch = f"v{run.amendment.number}/" if run.amendment.number > 1 else ""
    for id_ in run.amendment.dropped:
        if issue := run.ledger.result(f"{place}{epoch}task/{id_}", Made):
            await issues.close(run, issue.number, "Replaced, since the spec was amended.")
