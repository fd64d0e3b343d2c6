"""Waits for the checks of one exact commit. "None yet" is never read as green."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cache

from crewline.forges.ci_start import Proposal, Start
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

_SHOWN = 4000
_PATIENCE = 10
"""How many times longer a first check may take where CI is known to exist."""
SOURCE = "CI"
HOW_TO_IGNORE = (
    "If a red check is optional, such as a preview, put its name in `forge.ignore_checks`. "
    "Then `retry` the task, and `resume --current-crew`."
)
"""For a person. A developer who read it might change the settings in place of the code."""


class Ci(StrEnum):
    GREEN = "green"
    RED = "red"
    ABSENT = "absent"
    """No check that counts came, and none was expected."""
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
        if "*" in settings.ignore_checks and not required:
            is_overtaken = await blocking(self._is_overtaken, pull, commit)
            return CiReport(ci=Ci.OVERTAKEN if is_overtaken else Ci.ABSENT)
        earlier = {name for name in self.earlier_checks if self._counts(name, required)}
        is_expected = await blocking(self._expects_a_check, pull, commit, {*required, *earlier})
        patience_s = min(settings.ci_start_s * (_PATIENCE if is_expected else 1), settings.ci_timeout_s)
        pause_s, last = settings.poll_s, list[str]()
        while not await blocking(self._is_overtaken, pull, commit):
            shown, waited = await blocking(forge.checks, commit, number), running_time() - started
            checks = [check for check in shown if self._counts(check.name, required)]
            names = sorted(check.name for check in checks)
            if failed := [check for check in checks if check.state is CheckState.FAILED]:
                lasting = sorted(check.name for check in checks if not check.stands_in)
                return CiReport(ci=Ci.RED, names=lasting, objection=await blocking(self._objection, failed))
            awaited = [check.name for check in checks if check.state is CheckState.PENDING]
            awaited += [each for each in required if not any(_matches(name, each) for name in names)]
            # A quick check can be green before a slow one has shown itself.
            is_whole = names == last and (earlier <= set(names) or waited > settings.ci_start_s)
            if checks and not awaited and is_whole:
                return CiReport(ci=Ci.GREEN, names=names)
            held_back = [check.name for check in checks if check.is_held_back]
            if held_back and held_back == awaited and names == last:
                raise Fault(
                    f"CI skipped {some(held_back)} on {pull.url}, where an ignored check failed. "
                    "Have that run, and `resume`. Or, if it is optional too, put it in "
                    "`forge.ignore_checks`, and `resume --current-crew`."
                )
            if not checks and waited > patience_s:
                return CiReport(ci=Ci.SILENT if is_expected or required else Ci.ABSENT)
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

    def _counts(self, name: str, required: list[str]) -> bool:
        """A check that the branch requires can't be ignored."""
        is_ignored = any(_matches(name, each) for each in self.settings.ignore_checks)
        return not is_ignored or any(_matches(name, each) for each in required)

    def _expects_a_check(self, pull: Pull, commit: str, known: set[str]) -> bool:
        """`known` has the names of the checks that are required, or that came before."""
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

        proposal = Proposal(pull.branch, pull.base_branch, target.default_branch, files=files)
        found = outlook(repo, commit, target.place.kind, proposal)
        if found.start is Start.OTHER_FILES:
            return not all(map(found.explains, known))
        # Where a filter keeps the forge's own CI from every task, a third party's checks may be all there is.
        return found.start is not Start.NO_CI or bool(known)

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
        return Objection(source=SOURCE, text=plain("\n\n".join(parts)), logs=logs)


def _matches(name: str, pattern: str) -> bool:
    """A name such as `test [linux]` is no glob for itself."""
    return name == pattern or fnmatchcase(name, pattern)
