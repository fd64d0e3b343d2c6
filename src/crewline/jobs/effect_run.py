"""Runs one command of an effect: outside any sandbox, with the user's own environment."""

from pathlib import Path

from crewline.git.command import inherited_environment
from crewline.journal.journal import Journal
from crewline.model.base import Command, digest
from crewline.model.jobs import GateRun
from crewline.model.secrets import mask
from crewline.model.text import plain
from crewline.process.children import Process, end_strays, tail
from crewline.process.keeper import TAG
from crewline.process.threads import blocking
from crewline.workspace.files import remove

_LOG_LIMIT = 1_000_000
_TAIL_LIMIT = 4000
_SIGNALLED = range(129, 160)  # the exit codes with which a shell reports death by a signal


class EffectRun:
    def __init__(self, journal: Journal, run: str, key: str, name: str) -> None:
        self._journal, self._name = journal, name
        self._process = Process(journal.file(run, f"effects/{digest(key)}"))

    async def adopt(self) -> GateRun | None:
        """After a crash: end what is left of the command, and give its result. None if it never started."""
        await blocking(self._process.await_keeper)
        await blocking(end_strays, str(self._process.folder))
        if not self._process.stdout.exists():
            return None
        ran = self._result()
        return ran.model_copy(update={"interrupted": ran.exit_code is None})

    async def make(
        self, command: Command, cwd: Path, env: dict[str, str], stdin: str, limit_s: float
    ) -> GateRun:
        variables = inherited_environment() | env | {TAG: str(self._process.folder), "PWD": str(cwd)}
        async with self._process.running(command, cwd, variables, stdin=stdin):
            await self._process.wait(limit_s)
        return self._result()

    def _result(self) -> GateRun:
        """The command's result. It has no exit code if a time limit or a signal cut the command short."""
        process, code = self._process, self._process.exit_code
        output = mask(plain(tail(process.stdout, _LOG_LIMIT)))
        errors = mask(plain(process.errors())) if process.stderr.exists() else ""
        code = None if code is None or code < 0 or code in _SIGNALLED else code
        return GateRun(
            name=self._name,
            exit_code=code,
            log=self._journal.put(output),
            tail=(output + errors)[-_TAIL_LIMIT:],
        )

    def forget(self) -> None:
        """Remove the command's files once the journal has its result. They may contain unmasked secrets."""
        remove(self._process.folder)
