"""Waits for the checks of one exact commit. Having no checks yet is never taken for green."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cache

from crewline.forges.ci_start import Start, TaskPull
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

_LOG_TAIL = 4000
_EXPECTED_CI_FACTOR = 10
"""How many times longer a first check may take where CI is known to exist."""
SOURCE = "CI"
HOW_TO_IGNORE = (
    "If a red check is optional, such as a preview, add its name to `forge.ignore_checks` in "
    ".ai/crewline.yaml. Then run `crewline retry` for the task, and `crewline resume --current-crew`."
)
"""Shown only to a person. An agent that read it might change the settings instead of the code."""


class Ci(StrEnum):
    GREEN = "green"
    RED = "red"
    ABSENT = "absent"
    """No check appeared, except ignored ones, and none was expected."""
    SILENT = "silent"
    """No check appeared, although CI is set up."""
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
    """Called between polls. It raises to end the wait."""

    async def watch(self, number: int, commit: str) -> CiReport:
        forge, settings, started = self.link.forge, self.settings, running_time()
        pull = await blocking(forge.pull, number)
        required = await blocking(forge.required_checks, pull.base_branch)
        if "*" in settings.ignore_checks and not required:
            is_overtaken = await blocking(self._is_overtaken, pull, commit)
            return CiReport(ci=Ci.OVERTAKEN if is_overtaken else Ci.ABSENT)
        seen_before = {name for name in self.earlier_checks if self._counts(name, required)}
        is_expected = await blocking(self._expects_a_check, pull, commit, {*required, *seen_before})
        first_check_s = min(
            settings.ci_start_s * (_EXPECTED_CI_FACTOR if is_expected else 1), settings.ci_timeout_s
        )
        pause_s, previous_names = settings.poll_s, list[str]()
        while not await blocking(self._is_overtaken, pull, commit):
            shown, waited = await blocking(forge.checks, commit, number), running_time() - started
            checks = [check for check in shown if self._counts(check.name, required)]
            names = sorted(check.name for check in checks)
            if failed := [check for check in checks if check.state is CheckState.FAILED]:
                real_checks = sorted(check.name for check in checks if not check.is_placeholder)
                return CiReport(
                    ci=Ci.RED, names=real_checks, objection=await blocking(self._objection, failed)
                )
            awaited = [check.name for check in checks if check.state is CheckState.PENDING]
            awaited += [each for each in required if not any(_matches(name, each) for name in names)]
            # A quick check can be green before a slow one appears. So wait until the list is stable and has
            # the checks that earlier commits had.
            is_complete = names == previous_names and (
                seen_before <= set(names) or waited > settings.ci_start_s
            )
            if checks and not awaited and is_complete:
                return CiReport(ci=Ci.GREEN, names=names)
            blocked = [check.name for check in checks if check.is_blocked]
            if blocked and blocked == awaited and names == previous_names:
                raise Fault(
                    f"CI skipped {some(blocked)} on {pull.url}, perhaps because an ignored check failed. "
                    "Get the skipped job to run, then run `crewline resume`. Or, if it is optional too, "
                    "add it to `forge.ignore_checks` and run `crewline resume --current-crew`."
                )
            if not checks and waited > first_check_s:
                return CiReport(ci=Ci.SILENT if is_expected or required else Ci.ABSENT)
            if waited > settings.ci_timeout_s:
                raise Fault(
                    f"after {settings.ci_timeout_s:g} s, CI has not finished {some(awaited)} on {pull.url}. "
                    "To keep waiting, run `crewline resume`."
                )
            await asyncio.sleep(settings.poll_s if checks and not awaited else pause_s)
            self.check_may_go_on()
            pause_s, previous_names = min(pause_s * 1.3, settings.poll_s * 15), names
            pull = await blocking(forge.pull, number)
        return CiReport(ci=Ci.OVERTAKEN)

    def _is_overtaken(self, pull: Pull, commit: str) -> bool:
        """Whether someone closed the pull request or pushed to it. The API can lag, so git decides."""
        return not pull.is_open or (
            pull.head != commit and self.link.remote.fetch(pull.branch, self.run) != commit
        )

    def _counts(self, name: str, required: list[str]) -> bool:
        """Whether to wait for this check. One that the branch requires can't be ignored."""
        is_ignored = any(_matches(name, each) for each in self.settings.ignore_checks)
        return not is_ignored or any(_matches(name, each) for each in required)

    def _expects_a_check(self, pull: Pull, commit: str, known: set[str]) -> bool:
        """Whether CI should report on this commit. `known` names required checks and those seen before."""
        from crewline.forges.ci_files import outlook  # slow to import, and most runs have no forge

        repo, target = self.repo, self.link.remote.target

        @cache
        def files() -> list[str] | None:
            """A pull request's filter sees the whole change, and a push's only the last commit."""
            tip = self.link.remote.fetch(pull.base_branch, self.run)
            if not tip:
                return None
            base = repo.git.text("merge-base", commit, tip)
            return [*repo.changed(base, commit), *repo.changed(f"{commit}^", commit)]

        task_pull = TaskPull(pull.branch, pull.base_branch, target.default_branch, files=files)
        found = outlook(repo, commit, target.place.kind, task_pull)
        if found.start is Start.OTHER_FILES:
            return not all(map(found.explains, known))
        # FILTERED counts too: a third party's checks may then be the only CI, and are worth the wait.
        return found.start is not Start.NO_CI or bool(known)

    def _objection(self, failed: list[CheckRun]) -> Objection:
        parts, logs = [f"CI is red on the pull request: {some([check.name for check in failed])}."], {}
        for number, check in enumerate(failed[:5], start=1):
            log = re.sub(r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ", "", plain(self.link.forge.log(check)))
            # After the last error there is only the job's clean-up.
            end = log.find("\n", log.rfind("##[error]")) if "##[error]" in log else -1
            shown = (log[:end] if end > 0 else log)[-_LOG_TAIL:]
            parts.append(f"{check.name}: {check.summary[:_LOG_TAIL]}\n{shown}".strip())
            if log:
                logs[f"ci-{number}.log"] = self.journal.put(log)
        return Objection(source=SOURCE, text=plain("\n\n".join(parts)), logs=logs)


def _matches(name: str, pattern: str) -> bool:
    """Compare literally first, because as a glob `test [linux]` does not match itself."""
    return name == pattern or fnmatchcase(name, pattern)
