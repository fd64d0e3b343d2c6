"""Runs the `notify` command, or sends to its URLs, when something starts to wait, and when the run ends."""

import asyncio
import contextlib
import json
import os
import sys
import threading

from crewline.journal.state import RunView
from crewline.model.base import Command
from crewline.model.decisions import Item, ItemKind
from crewline.model.errors import CrewlineError
from crewline.model.events import Notified, Warned, end_name
from crewline.model.notify import urls_in
from crewline.model.settings import Settings
from crewline.model.text import headline, last_lines, plain
from crewline.process.children import Process, tail
from crewline.process.clock import running_time
from crewline.reports.document import item_document, run_document
from crewline.runs.project import Project

_LIMIT_S = 30
_POLL_S = 0.2
_BODY_LIMIT = 1000


class Notifier:
    def __init__(self, project: Project, run: str, settings: Settings, interrupted: threading.Event) -> None:
        self._project, self._view, self._interrupted = project, RunView(project.journal, run), interrupted
        self._command, self._limit_s = settings.notify, min(_LIMIT_S, settings.limits.gate_timeout_s)
        self._view.refresh()
        self._announced: set[str] = set()
        self._has_urls = bool(urls_in(settings.notify))
        if self._has_urls:
            with contextlib.suppress(CrewlineError):  # the first notification will report the error
                self._urls()  # so that they are masked from the first job on

    async def follow(self, driving: "asyncio.Task[None]") -> None:
        """Announce each waiting item and the run's end, until the drive is over and all are announced."""
        view = self._view
        while self._command and not self._interrupted.is_set():
            view.live = not driving.done()
            view.refresh()
            for item in view.waiting:
                if item.kind is not ItemKind.TAKEN:  # the person took the task themselves
                    await self._announce(item)
            if view.state.ended:
                await self._announce(None)
            if not view.live:
                return
            await asyncio.wait([driving], timeout=_POLL_S)

    async def _announce(self, item: Item | None) -> None:
        """Notify of a waiting item, or with None of the run's end. A failure is only a warning."""
        journal, run = self._project.journal, self._view.id
        about = item.id if item else end_name(self._view.steering.reopenings)
        if about in self._announced or self._interrupted.is_set():
            return
        self._announced.add(about)
        if not journal.append(run, Notified(about=about)):  # an earlier drive announced it
            return
        try:
            problem = await (self._send(item) if self._has_urls else self._run(item))
        except (CrewlineError, OSError) as error:
            problem = f"could not start: {error}"
        if problem:
            who = "the notification" if self._has_urls else "the notify command"
            journal.append(run, Warned(text=f"{who} {problem}"))

    async def _run(self, item: Item | None) -> str | None:
        """Run the `notify` command. Returns what went wrong, if anything."""
        assert self._command
        view = self._view
        event = "waiting" if item else str(view.state)
        document = {"event": event, "item": item and item_document(item), **run_document(view)}
        env = {
            "CREWLINE_EVENT": event,
            "CREWLINE_RUN": view.id,
            "CREWLINE_ITEM": item.id if item else "",
            "CREWLINE_MESSAGE": self._message(item, is_short=True),
        }
        return await self._start(self._command, env, json.dumps(document) + "\n")

    async def _send(self, item: Item | None) -> str | None:
        from crewline.runs import notify_sender

        if not (urls := self._urls()):
            return "was not sent: the settings no longer have a URL in `notify`, and a run does not store it."
        body = self._message(item, is_short=False)
        if item:
            body += f"\n\nSee it: crewline show {self._view.id} {item.id}"
        command = [sys.executable, "-P", "-m", notify_sender.__name__]  # -P: never import from the checkout
        return await self._start(command, {notify_sender.URLS: json.dumps(urls)}, body)

    def _urls(self) -> list[str]:
        from crewline.runs.notify_urls import learn_urls, read_urls

        urls = read_urls(self._project.repo.root, self._view.started.package)
        learn_urls(urls)
        return urls

    def _message(self, item: Item | None, *, is_short: bool) -> str:
        if item is None:
            return f"Run {self._view.id} has ended: {self._view.state}"
        text = headline(item.text, 200) if is_short else plain(item.text)[:_BODY_LIMIT]
        return f"Run {self._view.id} waits: {text}"

    async def _start(self, command: Command, env: dict[str, str], stdin: str) -> str | None:
        process = Process(self._view.journal.file(self._view.id, "notify"))
        root, deadline = self._project.repo.root, running_time() + self._limit_s
        async with process.running(command, root, os.environ | env, stdin=stdin, one_log=True):
            while not await process.wait(_POLL_S):
                if self._interrupted.is_set():
                    return None
                if running_time() > deadline:
                    return f"was stopped after {self._limit_s:g} s"
        if not process.exit_code:
            return None
        said = headline(last_lines(tail(process.stdout, 4000), 1), 200)
        return f"{'failed' if self._has_urls else f'exited with {process.exit_code}'}. {said}".strip()
