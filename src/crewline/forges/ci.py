"""Waits for the checks of one exact commit. "None yet" is never read as green."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase

from crewline.forges.link import Link
from crewline.forges.protocol import CheckRun, CheckState, Pull
from crewline.git.repository import Repository
from crewline.journal.journal import Journal
from crewline.model.base import Record
from crewline.model.errors import Fault
from crewline.model.forge import ForgeSettings
from crewline.model.proof import Objection
from crewline.model.text import plain, some
from crewline.process.clock import running_time
from crewline.process.threads import blocking

_WORKFLOWS = (".github/workflows", ".gitea/workflows", ".forgejo/workflows")
_OTHER_CI = (
    ".circleci",
    ".buildkite",
    ".drone.yml",
    ".woodpecker",
    ".woodpecker.yml",
    ".travis.yml",
    "Jenkinsfile",
)
_SHOWN = 4000
_PATIENCE = 10
"""How many times longer a first check may take where CI is known to exist."""


class Ci(StrEnum):
    GREEN = "green"
    RED = "red"
    ABSENT = "absent"
    """No check came, and nothing suggests that there is any CI."""
    SILENT = "silent"
    """No check came, though CI is set up."""
    OVERTAKEN = "overtaken"
    """Someone pushed to the pull request, merged it or closed it."""


class CiReport(Record):
    ci: Ci
    names: list[str] = []
    objection: Objection | None = None


@dataclass(frozen=True)
class CiWatcher:
    link: Link
    repo: Repository
    journal: Journal
    settings: ForgeSettings
    run: str
    earlier_checks: set[str]
    """The names of the checks that the run's earlier commits had."""
    check_may_go_on: Callable[[], None]
    """Called between two looks. It raises to end the wait."""

    async def watch(self, number: int, commit: str) -> CiReport:
        forge, settings, started = self.link.forge, self.settings, running_time()
        pull = await blocking(forge.pull, number)
        required = await blocking(forge.required_checks, pull.base_branch)
        is_set_up = bool(required or self.earlier_checks) or await blocking(self._has_ci, commit)
        patience_s = min(settings.ci_start_s * (_PATIENCE if is_set_up else 1), settings.ci_timeout_s)
        pause_s, last = settings.poll_s, list[str]()
        while not await blocking(self._is_overtaken, pull, commit):
            checks, waited = await blocking(forge.checks, commit, number), running_time() - started
            names = sorted(check.name for check in checks)
            if failed := [check for check in checks if check.state is CheckState.FAILED]:
                return CiReport(ci=Ci.RED, names=names, objection=await blocking(self._objection, failed))
            awaited = [check.name for check in checks if check.state is CheckState.PENDING]
            awaited += [
                each for each in required if not any(each == n or fnmatchcase(n, each) for n in names)
            ]
            # A quick check can be green before a slow one has shown itself.
            is_whole = names == last and (self.earlier_checks <= set(names) or waited > settings.ci_start_s)
            if checks and not awaited and is_whole:
                return CiReport(ci=Ci.GREEN, names=names)
            if not checks and waited > patience_s:
                return CiReport(ci=Ci.SILENT if is_set_up else Ci.ABSENT)
            if waited > settings.ci_timeout_s:
                raise Fault(
                    f"after {settings.ci_timeout_s:g} s, CI has not finished {some(awaited)} on {pull.url}."
                )
            await asyncio.sleep(settings.poll_s if checks and not awaited else pause_s)
            self.check_may_go_on()
            pause_s, last = min(pause_s * 1.3, settings.poll_s * 15), names
            pull = await blocking(forge.pull, number)
        return CiReport(ci=Ci.OVERTAKEN)

    def _is_overtaken(self, pull: Pull, commit: str) -> bool:
        """The API can lag behind our own push, so git has the last word."""
        return not pull.is_open or (
            pull.head != commit and self.link.remote.fetch(pull.branch, self.run) != commit
        )

    def _has_ci(self, commit: str) -> bool:
        """Whether the commit sets CI up. A workflow that only releases, or runs by the clock, is no CI."""
        files = [entry.path for entry in self.repo.entries(commit, *_WORKFLOWS, *_OTHER_CI)]
        return any(
            not path.startswith(_WORKFLOWS)
            or re.search(rb"\b(pull_request|push)\b", self.repo.read(commit, path) or b"")
            for path in files
        )

    def _objection(self, failed: list[CheckRun]) -> Objection:
        parts, logs = [f"CI is red on the pull request: {some([check.name for check in failed])}."], {}
        for number, check in enumerate(failed[:5], start=1):
            log = re.sub(r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ", "", plain(self.link.forge.log(check)))
            # After the last error there is only the job's clean-up.
            end = log.find("\n", log.rfind("##[error]")) if "##[error]" in log else -1
            shown = (log[:end] if end > 0 else log)[-_SHOWN:]
            parts.append(f"{check.name}: {check.summary[:_SHOWN]}\n{shown}".strip())
            if log:
                logs[f"ci-{number}.log"] = self.journal.put(log)
        return Objection(source="CI", text=plain("\n\n".join(parts)), logs=logs)
