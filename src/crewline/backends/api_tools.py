"""The tools of the `api` agent, named as in OpenCode. The model reads their docstrings."""

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from itertools import islice
from pathlib import Path

import psutil
from pydantic_ai import Tool
from pydantic_ai.exceptions import ToolFailed

from crewline.backends.api_input import ApiAgentInput
from crewline.model.base import Command

MAX_OUTPUT = 30_000
_MAX_EDITED = 10_000_000
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\$`])*"|\\.""")
_SHELL_SYNTAX = re.compile(r"[;&|<>()$`\n]")
_GIT = ("git", "-c", "core.quotePath=false", "-c", "color.ui=false")


class Tools:
    def __init__(self, agent_input: ApiAgentInput, workspace: Path) -> None:
        self._input, self._root = agent_input, workspace.resolve()
        self._env = {name: value for name, value in os.environ.items() if name not in agent_input.withheld}

    def granted(self) -> list[Tool[None]]:
        tools: dict[str, Callable[..., str]] = {
            "Read": self.read,
            "Glob": self.glob,
            "Grep": self.grep,
            "Write": self.write,
            "Edit": self.edit,
            "Bash": self.bash,
        }
        return [
            Tool(_reporting_errors(tool), takes_ctx=False, sequential=True, strict=False)
            for name, tool in tools.items()
            if name in self._input.grant.tools
        ]

    def read(self, filePath: str, offset: int = 1) -> str:
        """Read a text file, from the line numbered `offset`."""
        path, first = self._file(filePath), max(offset, 1)
        with path.open(encoding="utf-8", errors="replace", newline="") as file:
            for _ in islice(file, first - 1):
                pass
            text = file.read(MAX_OUTPUT + 1)
        if len(text) <= MAX_OUTPUT:
            return text or "[empty]"
        lines = text[:MAX_OUTPUT].split("\n")
        whole = lines[:-1] or lines
        return "\n".join([*whole, f"[cut; next offset: {first + len(whole)}]"])

    def glob(self, pattern: str) -> str:
        """List the files that match a pattern such as **/*.py."""
        return self._run([*_GIT, "ls-files", "-co", "--exclude-standard", "--", f":(glob){pattern}"])

    def grep(self, pattern: str, path: str = ".") -> str:
        """Find the lines that match an extended regular expression, in a file or folder."""
        return self._run([*_GIT, "grep", "-nIE", "--untracked", "-e", pattern, "--", str(self._inside(path))])

    def write(self, filePath: str, content: str) -> str:
        """Create or replace a file."""
        path, data = self._writable(filePath), content.encode()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return "Written."

    def edit(self, filePath: str, oldString: str, newString: str, replaceAll: bool = False) -> str:
        """Replace exact text in a file. It must occur once, unless `replaceAll` is set."""
        path = self._writable(filePath)
        if path.stat().st_size > _MAX_EDITED:
            raise ValueError(f"{filePath} is too large to edit.")
        data, old, new = path.read_bytes(), oldString.encode(), newString.encode()
        if old not in data and b"\r\n" in data:  # Models write plain line feeds.
            old, new = (re.sub(rb"\r?\n", b"\r\n", each) for each in (old, new))
        found = data.count(old) if old else 0
        if not found or (found > 1 and not replaceAll):
            raise ValueError(f"oldString occurs {found} times in {filePath}.")
        path.write_bytes(data.replace(old, new))
        return "Edited."

    def bash(self, command: str, description: str = "") -> str:
        """Run a shell command in the workspace."""
        allowed = self._input.grant.commands
        # A gate's command may contain shell syntax, if it is exactly as the user wrote it.
        if allowed is None or command.strip() in allowed:
            return self._run(command)
        words = shlex.split(command)
        fits = any(
            f"{each} ".startswith(f"{start} ") for start in allowed for each in (command, " ".join(words))
        )
        if not fits or _SHELL_SYNTAX.search(_QUOTED.sub("", command)):
            raise ValueError(f"Only these may run, with more arguments but no shell syntax: {list(allowed)}")
        # Quoted again, so that the shell interprets nothing but a leading NAME=value.
        return self._run(words if os.name == "nt" else shlex.join(words))

    def _inside(self, name: str) -> Path:
        path = Path(os.path.realpath(self._root / name))
        if not path.is_relative_to(self._root):
            raise ValueError(f"{name} is outside the workspace.")
        return path

    def _file(self, name: str) -> Path:
        path = self._inside(name)
        if path.exists() and not path.is_file():  # Reading a pipe would block.
            raise ValueError(f"{name} is not a file.")
        return path

    def _writable(self, name: str) -> Path:
        path = self._file(name)
        # Git's settings can name a program to run.
        if ".git" in (part.lower() for part in path.relative_to(self._root).parts):
            raise ValueError(f"{name} belongs to git.")
        return path

    def _run(self, command: Command) -> str:
        # Output goes to a file, because a server left in the background would keep a pipe open.
        with tempfile.TemporaryFile() as log:
            process = psutil.Popen(
                command,
                shell=isinstance(command, str),
                cwd=self._root,
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
            try:
                ending = f"[exit code {process.wait(self._input.command_timeout_s)}]"
            except psutil.TimeoutExpired:
                ending = f"[stopped after {self._input.command_timeout_s:g} s]"
                # The shell first, or it would print "Killed".
                for each in [process, *process.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        each.kill()
            size, half = log.seek(0, os.SEEK_END), MAX_OUTPUT // 2
            log.seek(0)
            output = log.read(MAX_OUTPUT)
            if size > MAX_OUTPUT:
                log.seek(size - half)
                output = output[:half] + b"\n[%d bytes cut]\n" % (size - MAX_OUTPUT) + log.read(half)
        return f"{output.decode(errors='replace')}\n{ending}".lstrip("\n")


def _reporting_errors(tool: Callable[..., str]) -> Callable[..., str]:
    """Wrap a tool so that its errors go back to the model, and don't end the call."""

    @wraps(tool)
    def reporting(**arguments: object) -> str:
        try:
            return tool(**arguments)
        except (OSError, ValueError) as error:
            raise ToolFailed(str(error)[:MAX_OUTPUT]) from None

    return reporting
