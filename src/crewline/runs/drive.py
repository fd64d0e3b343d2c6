"""Drives a run in this process, under its lock."""

import asyncio
import contextlib
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from crewline.crew.load import load_crew
from crewline.engine.context import Ledger, Run
from crewline.engine.interpreter import interpret
from crewline.journal.state import RunView
from crewline.model.decisions import Choice, Decision, ItemKind
from crewline.model.errors import BadInput
from crewline.model.events import BudgetSet, Decided, DriveStarted, DriveStopped
from crewline.model.frozen import Frozen
from crewline.model.states import RunState
from crewline.process.awake import kept_awake
from crewline.process.threads import blocking
from crewline.runs.crews import crew_notices, crews_of
from crewline.runs.cut_off import count_cut_off_calls
from crewline.runs.landed_before import keep_landed
from crewline.runs.notify import Notifier
from crewline.runs.ownership import check_own_branch
from crewline.runs.preflight import check_sandbox
from crewline.runs.project import Project
from crewline.runs.secrecy import learn_secrets
from crewline.runs.sharing import open_run, wind_up
from crewline.runs.task_edits import edited_since
from crewline.runs.tracing import export_trace
from crewline.workspace.pool import Pool

_POLL_S = 0.2
_LOCK_WAIT_S = 2


def set_budget(project: Project, view: RunView, usd: float | None, tokens: int | None = None) -> None:
    """Record a new budget, and release what waited for one. A run that is being driven sees it at once."""
    project.journal.append(view.id, BudgetSet(usd=usd, tokens=tokens))
    for item in view.waiting:
        if item.kind is ItemKind.BUDGET:
            project.journal.append(view.id, Decided(item=item.id, decision=Decision(choice=Choice.RETRY)))


def drive(project: Project, run_id: str, wait_s: float = _LOCK_WAIT_S, compares_crew: bool = False) -> None:
    """Drive a run until it ends, only waits, or is interrupted. A negative `wait_s` sets no limit.

    `compares_crew` warns if the crew in `.ai/` differs from the run's.
    """
    lock = project.journal.lock(run_id, wait_s)
    if lock is None:
        raise BadInput(
            f"another process is driving run {run_id}. Follow it with: crewline log {run_id} --follow"
        )
    is_resume = True
    while lock:
        ledger = Ledger(RunView(project.journal, run_id))
        try:
            with _interruption() as interrupted:
                _drive_locked(project, ledger, interrupted, compares_crew, is_resume)
        finally:
            lock.release()
        # A command that found the lock held leaves its decision to this process. Looking after the release
        # leaves no moment in which a decision could be missed.
        view, is_resume = ledger.state, False
        is_due = ledger.has_news() and not (view.state.ended or view.steering.is_paused)
        lock = project.journal.lock(run_id, _LOCK_WAIT_S) if is_due and not interrupted.is_set() else None
    wind_up(project, run_id)
    export_trace(project, run_id)  # outside the lock, so that a slow collector delays no other driver


def _drive_locked(
    project: Project, ledger: Ledger, interrupted: threading.Event, compares_crew: bool, is_resume: bool
) -> None:
    """One drive, with the lock held. `is_resume` is true for the first, which alone lifts a pause."""
    view = ledger.state
    view.refresh()
    ledger.take_news()
    if view.state.ended:
        return
    lifted = view.steering.paused_by if is_resume else 0
    check_own_branch(project.repo, view)
    crews = _crews(project, view, ledger)
    frozen = crews[-1]
    # The run may be resumed on a machine with no sandbox. Workers check their own machines.
    warnings = [] if project.is_shared else check_sandbox(frozen.crew.settings)
    notices = edited_since(project, view, frozen)
    notices += crew_notices(project, view, frozen.crew) if compares_crew else []
    with open_run(project, crews, ledger) as run, kept_awake():
        ledger.record(DriveStarted(heeds_rejections=True, notices=notices, lifts_pause=lifted))
        for warning in warnings:
            ledger.warn(warning)
        count_cut_off_calls(project, view)  # before any new call is weighed against the budget
        asyncio.run(_drive(run, Notifier(project, view.id, frozen.crew.settings, interrupted), interrupted))
    count_cut_off_calls(project, view)
    keep_landed(project, view, frozen)


async def _drive(run: Run, notifier: Notifier, interrupted: threading.Event) -> None:
    async def work() -> None:
        while not run.ledger.record_stop(await _supervise(run, interrupted)):
            pass

    # Every open task may be waiting for git at the same time.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2 * run.settings.parallel + 4))
    driving = asyncio.create_task(work())
    try:
        await notifier.follow(driving)
    finally:
        await driving


def _crews(project: Project, view: RunView, ledger: Ledger) -> list[Frozen]:
    *earlier, frozen = crews_of(project, view, ledger.warn)
    if not any(item.fault for item in view.items.values()):
        return [*earlier, frozen]
    # The user may have fixed a fault by editing a backend's settings, so those are read again.
    now = load_crew(project.repo.root, view.started.workflow, view.started.package).settings
    learn_secrets(project.repo, now.model_copy(update={"carry": []}))
    return [*earlier, frozen.with_settings(backends=frozen.crew.settings.backends | now.backends)]


async def _supervise(run: Run, interrupted: threading.Event) -> DriveStopped:
    """Interprets the run, while watching for a signal and for what other processes record."""
    await blocking(Pool(run.repo).recover)
    work = asyncio.create_task(interpret(run))
    while not (work.done() or interrupted.is_set() or run.state.is_cancelled):
        await asyncio.wait([work], timeout=_POLL_S)
        run.state.refresh()
    work.cancel()
    await asyncio.wait([work])
    if run.state.is_cancelled and (work.cancelled() or not work.result().state.ended):
        return DriveStopped(state=RunState.CANCELLED)
    return DriveStopped(state=RunState.INTERRUPTED) if work.cancelled() else work.result()


@contextlib.contextmanager
def _interruption() -> Iterator[threading.Event]:
    """An event that Ctrl-C or a kill sets. Signals do no more, so a second one can't cut saving short."""
    interrupted, numbers = threading.Event(), [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, lambda *_: interrupted.set()) for number in numbers}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
