"""What one call may do, in Claude Code's tool names. Each CLI's file puts this in its own terms."""

import re
import shlex
from dataclasses import dataclass

from crewline.model.base import Command
from crewline.model.calls import Access
from crewline.model.jobs import AgentJob

READING = ("Read", "Glob", "Grep")
WRITING = ("Edit", "Write", "NotebookEdit")
WEB = ("WebFetch", "WebSearch")

_TOOLS = {
    Access.READ: READING,
    Access.EDIT: (*READING, *WRITING, "Bash"),
    Access.FULL: (*READING, *WRITING, "Bash", *WEB),
}
_READING_GIT = ("git status", "git diff", "git log", "git show", "git blame", "git ls-files")
_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
_SIMPLE_COMMAND = re.compile(rf"(?:{_QUOTED}|>&|[^;&|\n])+")
_WORD = re.compile(rf"(?:{_QUOTED}|\S)+")
# After -c or -e comes a script, and the interpreter alone would be leave to run anything.
_DETAIL = re.compile(r"""(?!-[a-z]?[ce]$)-.*|[./]+|\d?>.*|"?\$\S*""")


@dataclass(frozen=True)
class Grant:
    tools: tuple[str, ...]
    commands: tuple[str, ...] | None
    """How a shell command may begin. None for any command."""

    @property
    def writes(self) -> bool:
        return any(tool in self.tools for tool in WRITING)


def grant(job: AgentJob) -> Grant:
    tools: tuple[str, ...] = _TOOLS[job.access]
    commands = None
    if job.access is not Access.FULL:
        commands = [*_READING_GIT, *(start for command in job.commands for start in _starts(command))]
    if job.tools is not None:
        # Read stays, because the prompt points to files.
        named = {"Read", *(entry.partition("(")[0].replace("MultiEdit", "Edit") for entry in job.tools)}
        # The web is not among a reader's usual tools, but it changes no file, so a role may ask for it.
        offered = (*tools, *WEB) if job.access is Access.READ else tools
        tools = tuple(tool for tool in offered if tool in named)
        commands = _narrowed(commands, job.tools)
    if "Bash" not in tools:
        commands = []
    return Grant(tools, None if commands is None else tuple(dict.fromkeys(commands)))


def _starts(command: Command) -> list[str]:
    """The CLIs judge each part of `a && b` alone. Dropping the last options lets an agent run one test."""
    whole = command.strip() if isinstance(command, str) else shlex.join(command)
    starts = [whole]  # claude runs a line with a variable in it only if a rule spells out all of it.
    for part in _SIMPLE_COMMAND.findall(whole):
        if words := _WORD.findall(part):
            starts.append(part.strip())
            while len(words) > 1 and _DETAIL.fullmatch(words[-1]):
                words.pop()
            starts.append(" ".join(words))
    return starts


def _narrowed(commands: list[str] | None, tools: list[str]) -> list[str] | None:
    """Applies entries such as `Bash(git diff:*)`."""
    wanted = [entry[4:].strip("()").rstrip(":* ") for entry in tools if entry.partition("(")[0] == "Bash"]
    if "" in wanted:
        return commands
    if commands is None:
        return wanted
    pairs = (sorted((allowed, start), key=len) for allowed in commands for start in wanted)
    return [longer for shorter, longer in pairs if f"{longer} ".startswith(f"{shorter} ")]
