"""A run's spec and tasks as issues."""

from dataclasses import replace

from crewline.engine.context import Cursor, Run
from crewline.engine.forge.writes import Written, comment, mark_of, write_once, write_repeatable
from crewline.engine.signals import Withdrawn
from crewline.forges import reading, text
from crewline.forges.protocol import Issue
from crewline.model import keys
from crewline.model.base import Record
from crewline.model.events import Published
from crewline.model.task import Mode, Task
from crewline.process.threads import blocking


class CurrentTask(Record):
    task: Task | None
    """None if its issue was closed."""


async def create(
    run: Run, key: str, title: str, own_text: str, agent_text: str, labels: list[str]
) -> Written:
    forge, mark = run.link.forge, mark_of(run, key)

    def written(issue: Issue) -> Written:
        return Written(number=issue.number, url=issue.url, digest=reading.digest_of(issue))

    def find() -> Written | None:
        marked = (each for each in forge.issues(labels[0]) if each.body.startswith(text.marker(mark)))
        return next(map(written, marked), None)

    def write() -> Written:
        body = text.body(mark, own_text, agent_text, run.frozen.target)
        return written(forge.create_issue(text.title(title, run.frozen.target), body, labels))

    for label in labels:
        await ensure_label(run, label)
    issue = await write_once(run, key, find, write)
    run.ledger.record(Published(what="issue", number=issue.number, url=issue.url, task=None))
    return issue


async def ensure_label(run: Run, name: str) -> None:
    key = keys.under(keys.FORGE, "label", name)
    await write_repeatable(run, key, lambda: run.link.forge.ensure_label(name))


async def close(run: Run, number: int, why: str) -> None:
    """Close the issue through the API, since "Closes #1" works only on the default branch."""
    forge, key, blockers = run.link.forge, keys.under(keys.FORGE, "close", number), list[int]()

    def write() -> None:
        if forge.issue(number).is_open:
            blockers[:] = [each for each in forge.blockers(number) if forge.issue(each).is_open]
            if not blockers:
                forge.close_issue(number)

    await comment(run, keys.under(key, "comment"), number, why)
    await write_repeatable(run, key, write)
    if blockers:
        run.ledger.warn(f"#{number} stays open, since #{blockers[0]} still blocks it on the forge.")


async def with_current_issue(at: Cursor, planned: Task) -> Cursor:
    """The cursor, with the task as its issue reads now. Raises `Withdrawn` if the issue was closed."""
    run, number = at.run, planned.issue
    if not (number and number in run.progress.issues):
        return at

    def look() -> CurrentTask:
        issue = run.link.upstream.issue(number)
        if not issue.is_open:
            return CurrentTask(task=None)
        changes: dict[str, object] = {"body": planned.body}
        if reading.digest_of(issue) != run.progress.issues[number]:
            changes = reading.as_task(issue).model_dump(include={"title", "body", "criteria"})
        changes["body"] = f"{changes['body']}{reading.remarks(run.link, number)}"
        changes["mode"] = planned.mode if text.READY in issue.labels else Mode.HITL
        return CurrentTask(task=planned.model_copy(update=changes))

    current = await run.ledger.checkpoint(at.key("issue"), CurrentTask, lambda: blocking(look))
    if current.task is None:
        raise Withdrawn(f"its issue, #{number}, was closed on the forge")
    return replace(at, task=current.task)
