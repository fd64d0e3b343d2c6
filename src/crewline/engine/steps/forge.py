"""`from_forge` and `to_forge`: tasks from issues or review comments, and tasks as issues."""

from functools import partial
from graphlib import TopologicalSorter

from pydantic import JsonValue

from crewline.engine.context import Cursor
from crewline.engine.forge import issues
from crewline.engine.forge.writes import Written, comment, write_repeatable
from crewline.forges import text
from crewline.forges.reading import Reading, number_in, read_issues, read_reviews
from crewline.model import keys
from crewline.model.events import Amended
from crewline.model.syntax.templates import evaluate
from crewline.model.task import Mode, Task
from crewline.model.tasklist import as_tasks
from crewline.model.text import headline
from crewline.model.workflow import FromForgeStep, ToForgeStep
from crewline.process.threads import blocking


async def from_forge_step(at: Cursor, step: FromForgeStep) -> JsonValue:
    run, number = at.run, number_in(at.render(step.from_forge))
    read = read_reviews if run.frozen.target and run.frozen.target.revises == number else read_issues
    found = await run.ledger.checkpoint(at.key("read"), Reading, lambda: blocking(read, run.link, number))
    for warning in found.warnings:
        run.ledger.warn(warning)
    run.progress.issues |= found.digests
    run.progress.spec_issue = (number, found.text)
    return found.model_dump(mode="json", include={"number", "text", "tasks"})


async def to_forge_step(at: Cursor, step: ToForgeStep) -> JsonValue:
    run, landed, spec = at.run, at.run.progress.landed, at.render(step.spec)
    given = evaluate(step.to_forge, at.values())
    listed = as_tasks(step.id, given if isinstance(given, list) else [given], landed)
    tasks = {task.id: task for task in listed}
    upstream = run.frozen.target and run.frozen.target.upstream
    if upstream:
        run.ledger.warn(f"no issues are filed: the run works in a fork, and only reads {upstream.repo}.")
    if upstream or not run.writes_to_forge:
        return {"number": 0, "text": spec, "tasks": [task.model_dump(mode="json") for task in listed]}
    parent, numbers = await _file_spec(at, spec), dict[str, int]()
    order = TopologicalSorter({id_: task.depends_on for id_, task in tasks.items()}).static_order()
    for task in [tasks[id_] for id_ in order if id_ in tasks]:
        if not (task.id in landed and run.state.tasks[task.id].row.fingerprint == task.fingerprint):
            blockers = [numbers[id_] for id_ in task.depends_on if id_ in numbers]
            numbers[task.id] = await _file_task(at, task, parent, blockers)
    filed = [task.model_dump(mode="json") | {"issue": numbers.get(id_)} for id_, task in tasks.items()]
    return {"number": parent, "text": spec, "tasks": [*filed]}


async def _file_spec(at: Cursor, spec: str) -> int:
    run, key = at.run, keys.filed(at.path, at.step, "", "spec")
    number = (await issues.create(run, key, headline(spec).lstrip("# "), "", spec, ["prd"])).number
    label = f"prd-{number}"
    await issues.ensure_label(run, label)
    await write_repeatable(run, keys.under(key, "label"), partial(run.link.forge.add_label, number, label))
    run.progress.spec_issue = (number, spec)
    if amendment := run.progress.amendment:
        key = keys.filed(at.path, at.step, run.progress.epoch, "spec")
        await comment(run, key, number, "The spec was amended. It now reads:", spec)
        await _close_replaced(at, amendment)
    return number


async def _file_task(at: Cursor, task: Task, parent: int, blockers: list[int]) -> int:
    progress = at.run.progress
    key = keys.filed(at.path, at.step, progress.epoch, "task", task.id)
    if progress.filed.setdefault(key, task.content) != task.content:  # a revised plan has changed it
        key = keys.under(key, task.content)
    blocked = "".join(f"\n- #{number}" for number in blockers)
    heading = f"Part of #{parent}." + (f"\n\n## Blocked by{blocked}\n\n## Task" if blocked else "")
    criteria = "".join(f"\n- [ ] {each}" for each in task.criteria or task.serves)
    body = task.body + (f"\n\n## Acceptance criteria{criteria}" if criteria else "")
    labels = [f"prd-{parent}", *([text.READY] if task.mode is Mode.AFK else [])]
    issue = await issues.create(at.run, key, task.title, heading, body, labels)
    progress.issues[issue.number] = issue.digest
    return issue.number


async def _close_replaced(at: Cursor, amendment: Amended) -> None:
    """Close the issues of the plan that the amendment replaced."""
    for id_ in amendment.dropped:
        key = keys.filed(at.path, at.step, keys.epoch(amendment.number - 1), "task", id_)
        if issue := at.run.ledger.result(key, Written):
            await issues.close(at.run, issue.number, "Replaced, since the spec was amended.")
