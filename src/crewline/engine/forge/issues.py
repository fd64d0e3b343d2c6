"""A run's spec and tasks as issues."""

from crewline.engine.forge.writes import Made, comment, key_of, once, repeatable
from crewline.engine.run import Run
from crewline.engine.scope import Scope
from crewline.engine.signals import Withdrawn
from crewline.forges import reading, text
from crewline.forges.protocol import Issue
from crewline.model.base import Record
from crewline.model.events import Published
from crewline.model.task import Mode, Task
from crewline.process.threads import blocking


class Now(Record):
    task: Task | None
    """None if its issue was closed."""


async def create(run: Run, key: str, title: str, ours: str, theirs: str, labels: list[str]) -> Made:
    forge, mark = run.link.forge, key_of(run, key)

    def made(issue: Issue) -> Made:
        return Made(number=issue.number, url=issue.url, digest=reading.digest_of(issue))

    def find() -> Made | None:
        return next(
            (made(each) for each in forge.issues(labels[0]) if each.body.startswith(text.marker(mark))), None
        )

    for label in labels:
        await ensure_label(run, label)
    issue = await once(
        run,
        key,
        find,
        lambda: made(forge.create_issue(text.title(title), text.body(mark, ours, theirs), labels)),
    )
    run.ledger.record(Published(what="issue", number=issue.number, url=issue.url, task=None))
    return issue


async def ensure_label(run: Run, name: str) -> None:
    await repeatable(run, f"_forge/label/{name}", lambda: run.link.forge.ensure_label(name))


async def close(run: Run, number: int, why: str) -> None:
    """By ourselves, since closing words act only on the default branch."""

    def write() -> None:
        forge = run.link.forge
        if forge.issue(number).is_open:
            if blockers := [each for each in forge.blockers(number) if forge.issue(each).is_open]:
                refusals.append(f"#{number} stays open, since #{blockers[0]} still blocks it on the forge.")
            else:
                forge.close_issue(number)

    refusals: list[str] = []
    await comment(run, f"_forge/close/{number}/comment", number, why)
    await repeatable(run, f"_forge/close/{number}", write)
    for refusal in refusals:
        run.ledger.warn(refusal)


async def refresh(scope: Scope, task: Task) -> None:
    """People may have edited or closed the task's issue since it was planned."""
    run = scope.run
    if not (task.issue and task.issue in run.issues):
        return
    number = task.issue

    def look() -> Now:
        issue = run.link.forge.issue(number)
        if not issue.is_open:
            return Now(task=None)
        changes: dict[str, object] = {"body": task.body}
        if reading.digest_of(issue) != run.issues[number]:
            changes = reading.as_task(issue).model_dump(include={"title", "body", "criteria"})
        changes["body"] = f"{changes['body']}{reading.remarks(run.link, number)}"
        return Now(
            task=task.model_copy(update=changes | ({} if text.READY in issue.labels else {"mode": Mode.HITL}))
        )

    scope.task = (await run.ledger.step(scope.key("issue"), Now, lambda: blocking(look))).task
    if scope.task is None:
        raise Withdrawn(f"its issue, #{number}, was closed on the forge")
