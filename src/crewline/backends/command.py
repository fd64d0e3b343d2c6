"""The backend for any program. It gets the prompt on standard input, and writes its result to a file.

Only the sandbox limits its access. Any exit code but 0 is a failure, even with a result.
"""

import json
import re
from collections import deque
from collections.abc import Mapping
from pathlib import Path

from pydantic import JsonValue

from crewline.backends.failures import process_failure
from crewline.backends.limits import limit_notice
from crewline.backends.programs import locate, prompt_file, require
from crewline.backends.protocol import Launch, Reply
from crewline.backends.results import MAX_RESULT, amount
from crewline.model.calls import Failure, FailureKind, Usage
from crewline.model.errors import BadInput
from crewline.model.jobs import AgentJob
from crewline.model.secrets import mask
from crewline.model.settings import BackendSettings

_RESULT_FILE = "result.json"
_KEPT_LINES = 50
_KEPT_WIDTH = 2000
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`%~=*\n]|^\s*(?:[.:!#]|(?:cd|echo|eval|exec|exit|source|command)\b)")


class CommandBackend:
    litter: tuple[str, ...] = ()
    reports_cost = True

    def check(self, settings: BackendSettings, env: Mapping[str, str]) -> list[str]:
        run = settings.run
        if not run:
            raise BadInput("A backend of kind `command` needs `run`, the program to start.")
        # A command with shell syntax can't be checked: only the shell knows what it will start.
        if not (isinstance(run, str) and _SHELL_SYNTAX.search(run)):
            require(run, env, "Install it, or give its path in the backend's `run`.")
        return []

    def knows(self, model: str) -> bool:
        return True

    def launch(
        self, job: AgentJob, prompt: str, workspace: Path, out: Path, env: Mapping[str, str]
    ) -> Launch:
        run = job.backend.run or []
        result = out / _RESULT_FILE
        result.unlink(missing_ok=True)  # An interrupted try at the same job may have left one.
        command = run if isinstance(run, str) else locate(run, env)
        watched = {"CREWLINE_PROMPT": str(prompt_file(prompt, out))} if job.watch else {}
        return Launch(command, {**env, **watched, "CREWLINE_RESULT": str(result)}, prompt)

    def stream(self, job: AgentJob, out: Path) -> "CommandStream":
        return CommandStream(out / _RESULT_FILE)


class CommandStream:
    tool_open = False
    fatal = None
    complete = False

    def __init__(self, result_file: Path) -> None:
        self._file = result_file
        self._tail: deque[str] = deque(maxlen=_KEPT_LINES)

    def feed(self, text: str) -> list[str]:
        """Keep the last lines. Only those are split, so a flood of output costs little."""
        text = mask(text).rstrip()
        last_lines = text.rsplit("\n", 2 * _KEPT_LINES)[-2 * _KEPT_LINES :]
        self._tail.extend(filter(None, (line[:_KEPT_WIDTH].rstrip() for line in last_lines)))
        return [text] if text else []

    def reply(self, exit_code: int | None, stderr: str) -> Reply:
        text = "\n".join(self._tail)
        result, problem = self._read_result()
        usage = Usage(cost_usd=amount(result.get("cost_usd")) if result else None)
        failure = None
        if result is None and exit_code in (0, 1):
            failure = limit_notice(f"{text}\n{stderr}")
        if failure is None and exit_code != 0:
            failure = process_failure("The agent", exit_code, stderr.strip() or text)
        if failure is None and result is None:
            failure = Failure(kind=FailureKind.INVALID_RESULT, message=problem)
        return Reply(None if failure else result, text, failure, usage)

    def _read_result(self) -> tuple[dict[str, JsonValue] | None, str]:
        """The result, or None and the reason why there is none."""
        # Opening a pipe would block, and a link could lead out of the sandbox.
        if not self._file.is_file() or self._file.is_symlink():
            return None, "The agent wrote no result to $CREWLINE_RESULT."
        try:
            with self._file.open("rb") as file:
                data = file.read(MAX_RESULT + 1)
            if len(data) > MAX_RESULT:
                return None, f"The result is larger than {MAX_RESULT // 1_000_000} MB."
            result = json.loads(data)
        except (OSError, ValueError, RecursionError) as error:
            return None, f"The result can't be read as JSON: {error}"
        return (result, "") if isinstance(result, dict) else (None, "The result is not a JSON object.")
