"""Interprets a workflow from the top. Starting and resuming are the same thing."""

from dataclasses import replace
from functools import partial
from itertools import takewhile

from pydantic import JsonValue

from crewline.engine.asking import ask_to_start
from crewline.engine.attempts import with_attempts
from crewline.engine.context import Commit, Cursor, Progress, Run, Unfinished, Work
from crewline.engine.effects import undo_all
from crewline.engine.forge.ending import finish_on_forge
from crewline.engine.proving.base import begin_base, check_base, with_recorded_base_check
from crewline.engine.proving.head import check_head
from crewline.engine.sequence import run_steps
from crewline.engine.signals import Failed, Superseded, Waiting
from crewline.engine.steps.agent import agent_step
from crewline.engine.steps.approve import approve_step
from crewline.engine.steps.effect import effect_step
from crewline.engine.steps.for_each import for_each_step
from crewline.engine.steps.forge import from_forge_step, to_forge_step
from crewline.engine.steps.freshness import record_result_time
from crewline.engine.steps.parallel import parallel_step
from crewline.engine.steps.run import run_step
from crewline.engine.steps.subworkflow import subworkflow_step
from crewline.engine.steps.tasks import tasks_step
from crewline.engine.steps.write import write_step
from crewline.engine.updating.update import run_updates
from crewline.model import keys, workflow
from crewline.model.decisions import LAPSED, Choice, Decision, ItemKind
from crewline.model.errors import CrewlineError, Fault
from crewline.model.events import Decided, DriveStopped, Failing
from crewline.model.policy import Autonomy
from crewline.model.states import RunState
from crewline.process.threads import blocking


async def interpret(run: Run) -> DriveStopped:
    """Interpret the run until it ends, or until all that is left waits for a person."""
    while True:
        stopped = await _one_pass(replace(run, progress=Progress()))
        if stopped.state.ended:
            return stopped
        if run.throttle.fault:
            run.ledger.record(run.throttle.fault)
            return stopped
        if run.throttle.is_halted:  # the user's `git gc` pruned an object
            run.throttle.is_halted = False
            continue
        # A person may have decided for one arm while another arm was working.
        has_news = run.ledger.has_news()
        if run.state.steering.is_paused:
            return DriveStopped(state=RunState.INTERRUPTED)
        if not has_news:
            return stopped


async def _one_pass(run: Run) -> DriveStopped:
    try:
        await _run_workflow(run)
    except (Waiting, Superseded):
        _expire_unreached_items(run)
        return DriveStopped(state=RunState.WAITING)
    except (Fault, OSError) as fault:
        run.halt(fault)
        return DriveStopped(state=RunState.WAITING)
    except (Failed, CrewlineError) as failure:
        if run.ledger.has_new_commands():  # a new command may save the run
            return DriveStopped(state=RunState.WAITING)
        if any(each.undo for each in run.state.effects):
            run.ledger.record(Failing(reason=str(failure)))
        return DriveStopped(state=RunState.FAILED, reason=await undo_all(run) + str(failure))
    return DriveStopped(state=RunState.DONE)


async def _run_workflow(run: Run) -> None:
    started = run.state.started
    run.ledger.take_news()
    if run.state.failing is not None:
        raise Failed(run.state.failing)
    _retry_faults(run)
    run.ledger.take_news()
    await run.ledger.checkpoint(keys.BRANCH, Commit, lambda: blocking(_create_branch, run))
    await blocking(run.repo.holder.await_gc)
    await blocking(run.read_head)
    if run.frozen.target and not run.writes_to_forge:
        run.ledger.warn("the workflow has `autonomy: shadow`, so nothing is written to the forge.")
    *earlier, latest = run.under_each_crew()
    if run.frozen.lands_code(started.workflow) or run.state.steering.added:
        await _interview_first(run, [*earlier, latest])
        earlier, latest = [with_recorded_base_check(each) for each in earlier], await check_base(latest)
    run.progress.crews = [*earlier, latest]
    await run_updates(run.progress.crews[0])
    at = Cursor.top(run.progress.crews[0])
    await run_steps(at, Work.on(run.queue.head), run.crew.workflows[started.workflow].steps, _step)
    finish = finish_on_forge if run.writes_to_forge else check_head
    await finish(replace(at, step=keys.HEAD))


async def _interview_first(run: Run, crews: list[Run]) -> None:
    """Run the leading interview steps while the base's gates run in the background.

    The full pass then replays the interview from its checkpoints.
    """
    steps = list(takewhile(run.crew.only_interviews, run.crew.workflows[run.state.started.workflow].steps))
    if steps and not run.state.steering.open_updates and not run.state.updates and begin_base(crews[-1]):
        run.progress.crews = crews
        await run_steps(Cursor.top(crews[0]), Work.on(run.queue.head), steps, _step)


async def _step(at: Cursor, work: Work, step: workflow.Step) -> JsonValue:
    if at.task is None:  # outside a task, each step starts from the branch's head
        if not isinstance(step, workflow.ApproveStep):
            at.history.last_change = ""
        work = Work.on(await with_attempts(at, work, at.head))
    work.begin_step()
    at.attempt.unfinished = Unfinished()
    do = partial(_dispatch, at, work, step)
    if isinstance(step, workflow.TasksStep | workflow.CallStep):  # the inner steps restart by themselves
        result = await do()
    elif step.inner:
        # These inner steps do too, unless they are arms and a person has replaced their shared work.
        result = await with_attempts(at, work, do, stops=(Superseded,))
    else:
        result = await with_attempts(at, work, do)
    await record_result_time(at)
    return result


async def _dispatch(at: Cursor, work: Work, step: workflow.Step) -> JsonValue:
    does_work = isinstance(step, workflow.AgentStep | workflow.RunStep | workflow.WriteStep)
    if does_work and Autonomy.MANUAL in at.frame.autonomy:
        text = f"Start the step {step.id}? The workflow has `autonomy: manual`, so each step asks first."
        ask_to_start(at, work, ItemKind.APPROVAL, text, who="manual")
    match step:
        case workflow.AgentStep():
            return await agent_step(at, work, step)
        case workflow.RunStep():
            return await run_step(at, work, step)
        case workflow.EffectStep():
            return await effect_step(at, work, step)
        case workflow.ApproveStep():
            return await approve_step(at, work, step)
        case workflow.WriteStep():
            return await write_step(at, work, step)
        case workflow.FromForgeStep():
            return await from_forge_step(at, step)
        case workflow.ToForgeStep():
            return await to_forge_step(at, step)
        case workflow.TasksStep():
            return await tasks_step(at, step, _step)
        case workflow.CallStep():
            return await subworkflow_step(at, work, step, _step)
        case workflow.ForEachStep():
            return await for_each_step(at, work, step, _step)
        case workflow.ParallelStep():
            return await parallel_step(at, work, step, _step)


def _retry_faults(run: Run) -> None:
    """Settle the items of earlier faults, since a resume tries again. A rejected fault fails the run."""
    for item in [item for item in run.state.items.values() if item.fault]:
        run.ledger.record(Decided(item=item.id, decision=Decision(choice=Choice.RETRY)))
        decision = run.state.decided[item.id].decision
        if decision.choice is Choice.REJECT and item.id not in run.state.overruled:
            raise Failed(decision.explain(item.text))


def _expire_unreached_items(run: Run) -> None:
    """Expire the waiting items that the run no longer reaches after a steering command or a new crew."""
    state = run.state
    if (state.steering.commands or state.crews) and not run.is_blocked and not run.ledger.has_news():
        for item in state.waiting:
            is_of_a_step = item.task is None and item.kind is not ItemKind.BUDGET and not item.fault
            is_restarted = item.task and state.steering.attempt_of(item.task) and not item.in_doubt
            may_lapse = is_of_a_step or (is_restarted and item.kind is not ItemKind.TAKEN)
            if may_lapse and item.id not in run.progress.awaited:
                run.ledger.record(Decided(item=item.id, decision=LAPSED))


def _create_branch(run: Run) -> Commit:
    run.branch.move(run.state.started.base, None)
    return Commit(commit=run.state.started.base)
