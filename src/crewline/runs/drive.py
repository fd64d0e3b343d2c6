"""Drives a run in this process, under its lock."""

import asyncio
import contextlib
import json
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from crewline.crew.load import load_crew
from crewline.engine.interpreter import interpret
from crewline.engine.ledger import Ledger
from crewline.engine.run import Run
from crewline.model.decisions import Choice, Decision, ItemKind
from crewline.model.errors import BadInput
from crewline.model.events import BudgetSet, Decided, DriveStarted, DriveStopped
from crewline.model.frozen import Frozen
from crewline.model.states import RunState
from crewline.process.threads import blocking
from crewline.reports.view import RunView
from crewline.runs.notify import Notifier
from crewline.runs.preflight import check_sandbox
from crewline.runs.project import Project
from crewline.runs.secrecy import learn_secrets, thaw
from crewline.runs.sharing import opened, wind_up
from crewline.runs.task_sources import edited_since
from crewline.runs.tracing import export_trace
from crewline.workspace.pool import Pool

_POLL_S = 0.2


@contextlib.contextmanager
def driver_lock(project: Project, run: str, wait_s: float = 2) -> Iterator[None]:
    """A negative time waits for good."""
    lock = project.journal.lock(run, wait_s)
    if lock is None:
        raise BadInput(f"another process is driving run {run}. Follow it with: crewline log {run} --follow")
    try:
        yield
    finally:
        lock.release()


def set_budget(project: Project, view: RunView, usd: float) -> None:
    """A live run takes it too."""
    project.journal.append(view.id, BudgetSet(usd=usd))
    for item in view.waiting:
        if item.kind is ItemKind.BUDGET:
            project.journal.append(view.id, Decided(item=item.id, decision=Decision(choice=Choice.RETRY)))


def drive(project: Project, run_id: str, wait_s: float = 2) -> None:
    """Until it ends, only waits, or is interrupted."""
    _drive_locked(project, run_id, wait_s)
    wind_up(project, run_id)
    export_trace(project, run_id)  # outside the lock, so that a slow collector holds up no other driver


def _drive_locked(project: Project, run_id: str, wait_s: float) -> None:
    with driver_lock(project, run_id, wait_s), _interruption() as interrupted:
        view = RunView(project.journal, run_id)
        view.refresh()
        if view.state.ended:
            return
        ledger = Ledger(project.journal, run_id)
        frozen = _frozen(project, view, ledger)
        # It may be resumed where there is none. Workers look for their own.
        warnings = [] if project.is_shared else check_sandbox(frozen.crew.settings)
        with opened(project, view.started, frozen, ledger) as run:
            ledger.record(DriveStarted())
            for warning in warnings + edited_since(frozen, view.started, run_id):
                ledger.warn(warning)
            asyncio.run(
                _drive(run, Notifier(project, run_id, frozen.crew.settings, interrupted), interrupted)
            )


def is_watched(project: Project, run_id: str) -> bool:
    """Whether an agent may take the terminal over."""
    return bool(json.loads(project.journal.get(project.view(run_id).started.frozen)).get("watch"))


async def _drive(run: Run, notifier: Notifier, interrupted: threading.Event) -> None:
    async def work() -> None:
        run.ledger.record(await _supervise(run, interrupted))

    # Every open task may be waiting for git at the same time.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2 * run.settings.parallel + 4))
    driving = asyncio.create_task(work())
    try:
        await notifier.follow(driving)
    finally:
        await driving


def _frozen(project: Project, view: RunView, ledger: Ledger) -> Frozen:
    frozen = thaw(project, project.journal.get(view.started.frozen), view.started.workflow, ledger.warn)
    if not any(item.fault for item in view.items.values()):
        return frozen
    # The mend for a fault may be in how a backend is reached, so that much is read again.
    now = load_crew(project.repo.root, view.started.workflow).settings
    learn_secrets(project.repo, now.model_copy(update={"carry": []}))
    backends = frozen.crew.settings.backends | now.backends
    settings = frozen.crew.settings.model_copy(update={"backends": backends})
    return frozen.model_copy(update={"crew": frozen.crew.model_copy(update={"settings": settings})})


async def _supervise(run: Run, interrupted: threading.Event) -> DriveStopped:
    """Interprets it, while watching for a signal and for what other processes record."""
    await blocking(Pool(run.repo).recover)
    work = asyncio.create_task(interpret(run))
    while not (work.done() or interrupted.is_set() or run.ledger.cancelled):
        await asyncio.wait([work], timeout=_POLL_S)
        run.ledger.refresh()
    work.cancel()
    await asyncio.wait([work])
    if run.ledger.cancelled and (work.cancelled() or not work.result().state.ended):
        return DriveStopped(state=RunState.CANCELLED)
    return DriveStopped(state=RunState.INTERRUPTED) if work.cancelled() else work.result()


@contextlib.contextmanager
def _interruption() -> Iterator[threading.Event]:
    """Signals only set a flag, so that a second Ctrl-C can't break off the saving of work."""
    interrupted, numbers = threading.Event(), [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, lambda *_: interrupted.set()) for number in numbers}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
