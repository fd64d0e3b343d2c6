"""A worker's process: it joins the roster, takes the jobs of any run of this repository, and leaves."""

import asyncio
import os
import signal
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

from crewline.crew.load import load_settings
from crewline.jobs.consumer import Consumer
from crewline.journal.postgres import PATIENCE_S
from crewline.journal.roster import Roster
from crewline.model.errors import CrewlineError
from crewline.model.secrets import mask
from crewline.process.locks import first_free
from crewline.runs import preflight
from crewline.runs.project import Project
from crewline.workers.restart import restart, retried_after_restart
from crewline.workers.running import Worker
from crewline.workspace.pool import Pool

_SHUTDOWN_LIMIT_S = 10


def work(project: Project, slots: int, lease_s: float, say: Callable[[str], None]) -> NoReturn:
    """Run a worker in this process until a signal stops it."""
    repo, settings = project.repo, load_settings(project.repo.root, project.package)
    preflight.check_repository(repo, head := repo.resolve("HEAD"))
    for warning in preflight.check_sharing(repo, head, settings) + preflight.check_sandbox(settings):
        say(f"Warning: {warning}")
    seat = first_free(repo.state / "seats")
    assert seat
    worker = Worker(project, settings, f"-{seat[0]}", say)
    note = repo.state / "seats" / f"{seat[0]}.name"
    consumer = Consumer(project.postgres, worker.name, lease_s, say)
    Pool(repo).recover()
    roster = Roster(project.postgres)
    # The previous worker in this seat is dead, so free its jobs without waiting for its lease.
    if note.exists():
        roster.leave(note.read_text())
    note.write_text(worker.name)
    # Every exit skips joining threads, since DBOS's threads wait for answers that must never be sent.
    try:
        if asyncio.new_event_loop().run_until_complete(_serve(worker, consumer, slots, say)):
            say("This worker's lease expired, so other workers have taken its jobs. It is restarting.")
            restart(PATIENCE_S)
        roster.leave(worker.name)
        os._exit(0)
    except BaseException as error:
        say(mask(str(error) if isinstance(error, CrewlineError) else traceback.format_exc()))
    finally:
        os._exit(1)


async def _serve(worker: Worker, consumer: Consumer, slots: int, say: Callable[[str], None]) -> bool:
    """Take jobs until stopped. Returns True if the worker's lease expired, and False after a signal."""
    loop, stopped = asyncio.get_running_loop(), asyncio.Event()
    loop.set_default_executor(ThreadPoolExecutor(4 * slots + 2))

    def stop(*_: object) -> None:
        loop.call_soon_threadsafe(stopped.set)
        threading.Timer(_SHUTDOWN_LIMIT_S, os._exit, [1]).start()  # the database may be unreachable

    with retried_after_restart():
        consumer.start(slots, worker.do)
    serving = loop.run_in_executor(ThreadPoolExecutor(1), consumer.serve)
    serving.add_done_callback(lambda _: stopped.set())
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    say(f"The worker {worker.name} is ready, with {slots} slot{'s' if slots > 1 else ''}.")
    await stopped.wait()
    consumer.stop()
    await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)
    if serving.done():
        serving.result()
    return serving.done()
