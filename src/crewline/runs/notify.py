"""Runs the `notify` command when something starts to wait, and when the run ends."""

import asyncio
import json
import os
import threading

from crewline.journal.state import RunView
from crewline.model.decisions import Item, ItemKind
from crewline.model.events import Notified, Warned, end_name
from crewline.model.settings import Settings
from crewline.model.text import headline, last_lines
from crewline.process.children import Process, tail
from crewline.process.clock import running_time
from crewline.reports.document import item_document, run_document
from crewline.runs.project import Project

_LIMIT_S = 30
_POLL_S = 0.2


class Notifier:
    def __init__(self, project: Project, run: str, settings: Settings, interrupted: threading.Event) -> None:
        self._project, self._view, self._interrupted = project, RunView(project.journal, run), interrupted
        self._command, self._limit_s = settings.notify, min(_LIMIT_S, settings.limits.gate_timeout_s)
        self._told: set[str] = set()

    async def follow(self, driving: "asyncio.Task[None]") -> None:
        """Until all that this drive brought about is told."""
        view = self._view
        while self._command and not self._interrupted.is_set():
            view.live = not driving.done()
            view.refresh()
            for item in view.waiting:
                if item.kind is not ItemKind.TAKEN:  # the person knows
                    await self._tell(item)
            if view.state.ended:
                await self._tell(None)
            if not view.live:
                return
            await asyncio.wait([driving], timeout=_POLL_S)

    async def _tell(self, item: Item | None) -> None:
        journal, run = self._project.journal, self._view.id
        about = item.id if item else end_name(self._view.steering.reopenings)
        if about in self._told or self._interrupted.is_set():
            return
        self._told.add(about)
        if not journal.append(run, Notified(about=about)):  # an earlier drive told of it
            return
        try:
            problem = await self._run(item)
        except OSError as error:
            problem = f"could not start: {error}"
        if problem:
            journal.append(run, Warned(text=f"the notify command {problem}"))

    async def _run(self, item: Item | None) -> str | None:
        """What went wrong, if anything."""
        assert self._command
        view = self._view
        event = "waiting" if item else str(view.state)
        document = {"event": event, "item": item and item_document(item), **run_document(view)}
        news = f"waits: {headline(item.text, 200)}" if item else f"has ended: {event}"
        env = os.environ | {
            "CREWLINE_EVENT": event,
            "CREWLINE_RUN": view.id,
            "CREWLINE_ITEM": item.id if item else "",
            "CREWLINE_MESSAGE": f"Run {view.id} {news}",
        }
        process, deadline = Process(view.journal.file(view.id, "notify")), running_time() + self._limit_s
        root, stdin = self._project.repo.root, json.dumps(document) + "\n"
        async with process.running(self._command, root, env, stdin=stdin, one_log=True):
            while not await process.wait(_POLL_S):
                if self._interrupted.is_set():
                    return None
                if running_time() > deadline:
                    return f"was stopped after {self._limit_s:g} s"
        said = headline(last_lines(tail(process.stdout, 4000), 1), 200)
        return f"exited with {process.exit_code}. {said}".strip() if process.exit_code else None
