"""Interprets a workflow from the top. Starting and resuming are the same thing."""

from pydantic import JsonValue

from crewline.engine.effects import undo_all
from crewline.engine.ends import check_base, check_head
from crewline.engine.forge.ending import finish
from crewline.engine.freshness import stamp
from crewline.engine.merge_queue import tip
from crewline.engine.run import Run
from crewline.engine.scope import Frame, Head, Scope
from crewline.engine.sequence import run_steps
from crewline.engine.signals import Failed, Returned, Waiting
from crewline.engine.steps.agent import agent_step
from crewline.engine.steps.approve import approve_step
from crewline.engine.steps.call import call_step
from crewline.engine.steps.effect import effect_step
from crewline.engine.steps.for_each import for_each_step
from crewline.engine.steps.forge import from_forge_step, to_forge_step
from crewline.engine.steps.parallel import parallel_step
from crewline.engine.steps.run import run_step
from crewline.engine.steps.tasks import tasks_step
from crewline.engine.steps.write import write_step
from crewline.model.base import Record
from crewline.model.decisions import Choice, Decision, ItemKind
from crewline.model.errors import CrewlineError, Fault
from crewline.model.events import Decided, DriveStopped, Failing
from crewline.model.policy import Autonomy
from crewline.model.states import RunState
from crewline.model.syntax.templates import as_template, is_true, names
from crewline.model.workflow import (
    AgentStep,
    ApproveStep,
    CallStep,
    EffectStep,
    ForEachStep,
    FromForgeStep,
    ParallelStep,
    RunStep,
    Step,
    TasksStep,
    ToForgeStep,
    WriteStep,
)
from crewline.process.threads import blocking


class Verdict(Record):
    holds: bool


async def interpret(run: Run) -> DriveStopped:
    """Until the run ends, or only waits."""
    while True:
        stopped = await _once(run)
        run.ledger.refresh()
        # A person may have decided for one branch while another was still at work.
        if (
            stopped.state is not RunState.WAITING
            or run.halted
            or not run.awaited & run.ledger.decisions.keys()
        ):
            return stopped


async def _once(run: Run) -> DriveStopped:
    run.epoch, run.amendment, run.awaited, run.saved, top = "", None, set(), set(), Frame.top(run)
    try:
        if run.ledger.failing is not None:
            raise Failed(run.ledger.failing)
        _retry_faults(run)
        await _branch(run)
        if run.frozen.target and not run.writes_to_forge:
            run.ledger.warn("autonomy is shadow, so nothing is written to the forge.")
        if run.frozen.lands_code(top.workflow):
            await check_base(Scope(run, "", top, step="_base"))
        await run_steps(Scope(run, "", top), run.frozen.crew.workflows[top.workflow].steps, _step)
        await (finish if run.writes_to_forge else check_head)(Scope(run, "", top, step="_head"))
    except Waiting:
        return DriveStopped(state=RunState.WAITING)
    except (Fault, OSError) as fault:
        run.halt(fault)
        return DriveStopped(state=RunState.WAITING)
    except (Failed, CrewlineError) as failure:
        if any(each.undo for each in run.ledger.effects):
            run.ledger.record(Failing(reason=str(failure)))
        return DriveStopped(state=RunState.FAILED, reason=await undo_all(run) + str(failure))
    return DriveStopped(state=RunState.DONE)


async def _step(scope: Scope, step: Step) -> JsonValue:
    if step.condition is not None and not await _holds(scope, step.condition):
        return {}
    if scope.task is None:  # each step stands alone, at the branch's head
        await scope.start_afresh()
    if Autonomy.MANUAL in scope.frame.autonomy and isinstance(step, AgentStep | RunStep | WriteStep):
        decision = scope.ask(
            ItemKind.APPROVAL, f"Start the step {step.id}? Autonomy is manual.", who="manual"
        )
        if decision.choice is not Choice.APPROVE:
            raise Returned(decision.text)
    result = await _by_kind(scope, step)
    await stamp(scope)
    return result


async def _by_kind(scope: Scope, step: Step) -> JsonValue:
    match step:
        case EffectStep():
            return await effect_step(scope, step)
        case AgentStep():
            return await agent_step(scope, step)
        case RunStep():
            return await run_step(scope, step)
        case ApproveStep():
            return await approve_step(scope, step)
        case FromForgeStep():
            return await from_forge_step(scope, step)
        case ToForgeStep():
            return await to_forge_step(scope, step)
        case WriteStep():
            return await write_step(scope, step)
        case TasksStep():
            return await tasks_step(scope, step, _step)
        case CallStep():
            return await call_step(scope, step, _step)
        case ForEachStep():
            return await for_each_step(scope, step, _step)
        case ParallelStep():
            return await parallel_step(scope, step, _step)


async def _holds(scope: Scope, condition: str) -> bool:
    async def now() -> Verdict:
        return Verdict(holds=is_true(condition, scope.values()))

    # Of what templates read, only `run` can differ between two interpretations.
    if "run" not in names(as_template(condition)):
        return (await now()).holds
    return (await scope.run.ledger.step(scope.key("if"), Verdict, now)).holds


def _retry_faults(run: Run) -> None:
    for item in list(run.ledger.asked.values()):
        if item.fault:
            run.ledger.record(Decided(item=item.id, decision=Decision(choice=Choice.RETRY)))
            if run.ledger.decisions[item.id].choice is Choice.REJECT:
                raise Failed(item.text)


async def _branch(run: Run) -> None:
    async def create() -> Head:
        await blocking(run.branch.move, run.started.base, None)
        return Head(commit=run.started.base)

    await run.ledger.step("_branch", Head, create)
    run.head = await blocking(tip, run)
