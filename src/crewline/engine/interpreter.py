"""Interprets a workflow from the top. Starting and resuming are the same thing."""

from pydantic import JsonValue

from crewline.engine.ends import check_base, check_head
from crewline.engine.merge_queue import tip
from crewline.engine.run import Run
from crewline.engine.scope import Head, Rounds, Scope
from crewline.engine.sequence import run_steps
from crewline.engine.signals import Failed, Waiting
from crewline.engine.steps.agent import agent_step
from crewline.engine.steps.approve import approve_step
from crewline.engine.steps.run import run_step
from crewline.engine.steps.tasks import tasks_step
from crewline.model.decisions import Choice, Decision
from crewline.model.errors import CrewlineError, Fault
from crewline.model.events import Decided, DriveStopped
from crewline.model.states import RunState
from crewline.model.workflow import AgentStep, ApproveStep, RunStep, Step, TasksStep
from crewline.workspace.processes import blocking


async def interpret(run: Run) -> DriveStopped:
    """Until the run ends, or only waits."""
    try:
        _retry_faults(run)
        await _branch(run)
        if run.frozen.lands_code(run.started.workflow):
            await check_base(Scope(run, "", step="_base"))
        await run_steps(Scope(run, ""), run.frozen.crew.workflows[run.started.workflow].steps, _top_step)
        await check_head(Scope(run, "", step="_head"))
    except Waiting:
        return DriveStopped(state=RunState.WAITING)
    except (Fault, OSError) as fault:
        run.halt(fault)
        return DriveStopped(state=RunState.WAITING)
    except (Failed, CrewlineError) as failure:
        return DriveStopped(state=RunState.FAILED, reason=str(failure))
    return DriveStopped(state=RunState.DONE)


async def _step(scope: Scope, step: Step) -> JsonValue:
    match step:
        case AgentStep():
            return await agent_step(scope, step)
        case RunStep():
            return await run_step(scope, step)
        case ApproveStep():
            return await approve_step(scope, step)
        case TasksStep():
            return await tasks_step(scope, step, _step)


async def _top_step(scope: Scope, step: Step) -> JsonValue:
    """Outside a task, each step stands alone, at the branch's head."""
    await scope.start_from_head()
    scope.rounds, scope.summary, scope.proof = Rounds(), "", None
    return await _step(scope, step)


def _retry_faults(run: Run) -> None:
    for item in list(run.ledger.asked.values()):
        if item.fault:
            run.ledger.record(Decided(item=item.id, decision=Decision(choice=Choice.RETRY)))
            if run.ledger.decisions[item.id].choice is Choice.REJECT:
                raise Failed(item.text)


async def _branch(run: Run) -> None:
    async def create() -> Head:
        await blocking(run.repo.move, run.started.branch, run.started.base, None)
        return Head(commit=run.started.base)

    await run.ledger.step("_branch", Head, create)
    run.head = await blocking(tip, run)
