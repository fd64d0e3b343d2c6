"""Takes one task from ready to landed."""

from dataclasses import replace

from crewline.engine.asking import Answered, Approved, Rejected, ask
from crewline.engine.attempts import with_attempts
from crewline.engine.calls.budget import check_budget
from crewline.engine.context import Cursor, Result, Work
from crewline.engine.forge.issues import with_current_issue
from crewline.engine.landing.branch import BranchLander
from crewline.engine.landing.mending import developer_of, mend_assignment, without_last_proof
from crewline.engine.landing.protocol import Lander
from crewline.engine.landing.pull_request import PullRequestLander
from crewline.engine.landing.submitting import submit
from crewline.engine.rework.checks import check_approval
from crewline.engine.rework.loop import work_until
from crewline.engine.rework.rounds import send_back
from crewline.engine.sequence import Interpret, run_steps
from crewline.model import keys
from crewline.model.decisions import ItemKind
from crewline.model.proof import Objection
from crewline.model.task import Task
from crewline.model.workflow import AgentStep, Step, TasksStep


async def run_task(outer: Cursor, step: TasksStep, task: Task, interpret: Interpret) -> None:
    """Run the task until it has landed. Raises a signal if it waits, fails or is withdrawn."""
    first = outer.of_task(task)
    work = Work.on("", first.run.state.first_tier(task))
    by_pull = step.land == "pull_request" and first.run.writes_to_forge
    lander: Lander = PullRequestLander(first.attempt.number) if by_pull else BranchLander()

    # Read the task's issue again, and ask a person first if the task needs one.
    at = await with_attempts(first, work, lambda: _start(first, work, task))

    # The task's steps share one tree. By default a developer works until the proof and reviews pass.
    await run_steps(at, work, _steps(at, step), interpret)

    # The merge queue lands the work, or sends it back to be mended and to pass all its checks again.
    at = replace(at, step=keys.LAND)
    await with_attempts(at, work, lambda: _land(at, work, step.mend, lander))


async def _start(at: Cursor, work: Work, task: Task) -> Cursor:
    at = await with_current_issue(at, task)
    if at.needs_person:
        _ask_to_start(at)
        at = await with_current_issue(at, task)  # the approval may have taken days
    if not at.attempt.is_given:
        work.base = work.commit = await at.head(before=check_budget)
    return at


def _ask_to_start(at: Cursor) -> None:
    """Ask until a person approves the start.

    There is no author yet to take a rejection, so the task keeps waiting and shows the reason.
    """
    assert at.task
    held_back = ""
    while True:
        text = f"Start {at.task.id}: {at.task.title}?{held_back}\n{at.task.body}"
        match ask(at, None, ItemKind.APPROVAL, text):
            case Approved():
                return
            case Rejected(reason) | Answered(reason):
                held_back = f"\nIt was held back: {reason}"


def _steps(at: Cursor, step: TasksStep) -> list[Step]:
    """The task's steps. The last step skips a final `proof` that the merge queue would only repeat."""
    *first, last = step.each
    if isinstance(last, AgentStep) and last.agent == step.mend:  # the queue sends it back to the same role
        last = last.model_copy(update={"until": without_last_proof(at, last.until)})
    return [*first, last]


async def _land(at: Cursor, work: Work, mender: str, lander: Lander) -> None:
    passed = work.passed
    while True:
        if passed.is_outdated:
            await work_until(at, work, mend_assignment(at, work, mender))
            passed.is_outdated, passed.approval_is_outdated = False, passed.approval
        at.attempt.unfinished.result = Result()
        landing = replace(at, author=developer_of(at, work, mender))
        objections = _ask_to_land(landing, work) or await submit(landing, work, lander)
        if not objections:
            return
        passed.is_outdated = True
        send_back(at, work, objections)


def _ask_to_land(at: Cursor, work: Work) -> list[Objection]:
    assert at.task
    if not (at.needs_person or work.passed.approval_is_outdated):
        return []
    why = " It has changed since it was approved." if work.passed.approval_is_outdated else ""
    return check_approval(at, work, f"Land {at.task.id}: {at.task.title}?{why}\n\n{work.summary}", Result())
